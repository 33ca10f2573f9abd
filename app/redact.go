package app

import (
	"regexp"
	"strings"
)

const hidden = "***"

var (
	// One slash is what is left of a URL that was taken for a path.
	urlCredentials = regexp.MustCompile(`(:/+)\S*@`)
	namedSecret    = regexp.MustCompile(`(?i)(password=|\bhb_[a-z]+_)\S+`)
	// secretFlag matches a flag whose value is, or was meant to be, the next argument.
	secretFlag = regexp.MustCompile(`^--.*(key|password|secret|url)=?$`)
)

// redact hides the credentials that a message may quote.
func redact(message string) string {
	return namedSecret.ReplaceAllString(urlCredentials.ReplaceAllString(message, "${1}"+hidden+"@"), "${1}"+hidden)
}

// redactArguments hides the secret arguments that the parser's complaint quotes.
func redactArguments(message string, args []string) string {
	for i := 1; i < len(args); i++ {
		if secretFlag.MatchString(args[i-1]) && args[i] != "" && !strings.HasPrefix(args[i], "--") {
			message = strings.NewReplacer("argument "+args[i], "argument "+hidden, `"`+args[i]+`"`, hidden).Replace(message)
		}
	}
	return message
}
