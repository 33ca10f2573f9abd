// Hotboard tells a content site what is hot right now.
package main

import (
	"os"
	_ "time/tzdata" // a small container has no zone files

	"github.com/hotboard/hotboard/app"
)

func main() { os.Exit(app.Main(os.Args[1:], os.Stdout, os.Stderr)) }
