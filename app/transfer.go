package app

// transferCommands move data between files and a server.
type transferCommands struct{}
