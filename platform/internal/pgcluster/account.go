package pgcluster

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// serviceAccount returns the user that a new cluster runs as. PostgreSQL refuses to run as
// root, so root borrows an account; everyone else gets nil and stays who they are.
func serviceAccount() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil //nolint:nilnil // to exec, a nil credential means the current user
	}
	for _, name := range []string{"postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(u.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(u.Gid, 10, 32)
		if uidErr == nil && gidErr == nil {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL cannot run as root, and there is no user postgres or nobody: " +
		"add one, or run hotboard as an ordinary user")
}

// ownerOf is serviceAccount for an existing cluster, which only its owner can run.
func ownerOf(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil //nolint:nilnil // as in serviceAccount
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(dir, &stat); err != nil {
		return nil, fmt.Errorf("find its owner: %w", err)
	}
	if stat.Uid == 0 {
		return nil, fmt.Errorf("it belongs to root, and PostgreSQL cannot run as root: "+
			"give it to another user, for example with chown -R postgres: %q", dir)
	}
	return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
}

// own gives a folder that we have just made to the cluster's account.
func (c *cluster) own(dir string) error {
	if c.account == nil {
		return nil
	}
	return os.Lchown(dir, int(c.account.Uid), int(c.account.Gid))
}
