package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

func decode(body []byte, into any) error {
	// The decoder would replace such bytes silently, and so change an id.
	if !utf8.Valid(body) {
		return errors.New("not valid UTF-8")
	}
	if err := checkShape(body); err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// checkShape refuses JSON that is small to send and large to hold: Huma builds
// every value, and describes every fault, before it applies a limit on items.
func checkShape(body []byte) error {
	depth, values, inString := 0, 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			if depth++; depth > maxDepth {
				return fmt.Errorf("must nest at most %d deep", maxDepth)
			}
			fallthrough
		case c == ',':
			if values++; values > maxValues {
				return fmt.Errorf("must hold at most %d values", maxValues)
			}
		}
	}
	return nil
}
