package embeddedpg

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// DefaultDir returns the user's data folder for hotboard: $XDG_DATA_HOME/hotboard, or else
// ~/.local/share/hotboard (on macOS, ~/Library/Application Support/hotboard).
func DefaultDir() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "hotboard"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the default data folder: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "hotboard"), nil
	}
	return filepath.Join(home, ".local", "share", "hotboard"), nil
}
