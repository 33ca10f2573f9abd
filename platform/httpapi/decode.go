package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func decode(body []byte, into any) error {
	if err := checkText(body); err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// checkText refuses what the decoder would change silently: repeated fields,
// invalid UTF-8 and halves of surrogate pairs. It also refuses JSON that is
// small to send and large to hold, since Huma builds every value, and
// describes every fault, before it applies a limit on items.
func checkText(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))
	for values := 0; ; {
		token, err := decoder.ReadToken()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return located(syntax.JSONPointer, syntax.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		parent, length := decoder.StackIndex(decoder.StackDepth())
		isName := parent == '{' && length%2 == 1
		if kind := token.Kind(); !isName && kind != '}' && kind != ']' {
			values++
		}
		switch {
		case decoder.StackDepth() > maxDepth:
			return fmt.Errorf("must nest at most %d deep", maxDepth)
		case values > maxValues:
			return fmt.Errorf("must hold at most %d values", maxValues)
		case token.Kind() == '0':
			if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
				return located(decoder.StackPointer(), errors.New("is too large a number; send an id this long as a string"))
			}
		}
	}
}

// located starts an error with a path such as articles[3].title.
func located(pointer jsontext.Pointer, err error) error {
	var path strings.Builder
	for name := range pointer.Tokens() {
		if _, notIndex := strconv.Atoi(name); notIndex == nil {
			fmt.Fprintf(&path, "[%s]", name)
		} else {
			fmt.Fprintf(&path, ".%s", name)
		}
	}
	if path.Len() == 0 {
		return err
	}
	return fmt.Errorf("%.200s: %w", strings.TrimPrefix(path.String(), "."), err)
}
