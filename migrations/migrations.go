// Package migrations holds the database schema as numbered SQL files.
//
// A released file never changes, and there are no down migrations: the way
// back is a backup.
package migrations

import "embed"

// Files are the migrations, in the format of goose.
//
//go:embed *.sql
var Files embed.FS
