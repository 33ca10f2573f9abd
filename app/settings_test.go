package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualHasEverySettingWithItsDefault(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	flags := newParser(new(Settings)).Model.Flags[1:] // after --help
	require.NotEmpty(t, flags)
	for _, flag := range flags {
		row := "| `" + flag.Envs[0] + "` | "
		if flag.Default != "" {
			row += "`" + flag.Default + "`"
		}
		assert.Contains(t, string(manual), row, "docs/configuration.md lacks %s", row)
	}
}
