package app

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMistypedCommandLineShowsNoSecret(t *testing.T) {
	for line, want := range map[string]string{
		"serve --database-url= postgres://u:SEKRET@127.0.0.1/db":     "unexpected argument ***",
		"serve postgres://u:SEK@RET@127.0.0.1/db":                    "postgres://***@127.0.0.1/db",
		"serve password=SEKRET":                                      "password=***",
		"serve hb_admin_SEKRET":                                      "hb_admin_***",
		"serve --admin-key= SEKRET":                                  "unexpected argument ***",
		"serve --kafka-password -SEKRET":                             "--kafka-password",
		"serve --lanes=redis://:SEKRET@127.0.0.1":                    "--lanes",
		"restore --data-dir=unused postgres://u:SEKRET@127.0.0.1/db": "no such file",
		"dead-letters list":                                          "HOTBOARD_KEY",
	} {
		var out bytes.Buffer
		assert.Equal(t, 1, Main(strings.Fields(line), &out, &out), line)
		assert.Contains(t, out.String(), want)
		assert.NotContains(t, out.String(), "SEK")
	}
}
