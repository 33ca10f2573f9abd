//go:build !linux

package child

import "syscall"

// Only Linux has a parent-death signal. Elsewhere the child outlives a killed parent.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}
