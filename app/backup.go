package app

// backupCommands save and restore the embedded database.
type backupCommands struct{}
