package pgcluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installation makes a folder whose programs run script.
func installation(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	for _, program := range []string{"initdb", "postgres"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return dir
}

// Not parallel: a script cannot run while a process forked by another test holds it open for writing.
func TestFindPrograms(t *testing.T) {
	v14 := installation(t, "echo 'postgres (PostgreSQL) 14.9'")
	v15 := installation(t, "echo 'postgres (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)'")
	v18 := installation(t, "echo 'postgres (PostgreSQL) 18beta1'")
	broken := installation(t, "exit 127")
	all := []string{"", ".", t.TempDir(), broken, v14, v18, v15}

	for name, tc := range map[string]struct {
		dirs          []string
		version       int
		want, wantErr string
	}{
		"a new cluster takes the first that fits": {dirs: all, want: v18},
		"an old cluster keeps its version":        {dirs: all, version: 15, want: v15},
		"its version is gone":                     {dirs: all, version: 16, wantErr: "apt install postgresql-16"},
		"nothing is installed":                    {wantErr: "15 or newer is not installed: install it (apt install postgresql,"},
		"too old":                                 {dirs: []string{v14}, wantErr: "found only version 14 in " + v14},
		"broken":                                  {dirs: []string{broken}, wantErr: broken + " that does not run"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := findPrograms(t.Context(), tc.dirs, tc.version, nil)
			if tc.wantErr != "" {
				require.ErrorContains(t, err, tc.wantErr)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, tc.want, got)
		})
	}
}
