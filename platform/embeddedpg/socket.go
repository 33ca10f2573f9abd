package embeddedpg

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/hotboard/hotboard/platform/internal/pgcluster"
)

// port only names the socket file.
const port = "5432"

// socket is the private folder that holds the server's socket, and the link in the data
// folder by which psql and the next start find it.
type socket struct {
	dir, link string
}

// newSocket uses /tmp because a socket's path is limited to about 100 bytes, which the data
// folder or $TMPDIR may exceed. The folder's mode, 0700, is the database's access control.
func newSocket(dataDir string) (socket, error) {
	dir, err := os.MkdirTemp("/tmp", "hotboard-socket-")
	if err != nil {
		return socket{}, fmt.Errorf("create the database's socket folder: %w", err)
	}
	s := socket{dir: dir, link: filepath.Join(dataDir, socketName)}
	_ = os.Remove(s.link) // left by a killed run; if it stays, Symlink reports it
	if err := os.Symlink(s.dir, s.link); err != nil {
		return socket{}, errors.Join(fmt.Errorf("link the database's socket folder: %w", err), os.Remove(dir))
	}
	return s, nil
}

func lastSocket(dataDir string) (socket, error) {
	link := filepath.Join(dataDir, socketName)
	dir, err := os.Readlink(link)
	return socket{dir: dir, link: link}, err
}

func (s socket) remove() error { return errors.Join(os.RemoveAll(s.dir), os.Remove(s.link)) }

// url spells out the parameters that pgx would otherwise take from PG variables,
// which are meant for some other server.
func (s socket) url(database string) string {
	u := url.URL{Scheme: "postgres", User: url.User(pgcluster.Superuser), Path: "/" + database, RawQuery: url.Values{
		"host":                 {s.dir},
		"port":                 {port},
		"sslmode":              {"disable"},
		"channel_binding":      {"disable"},
		"require_auth":         {"none"},
		"target_session_attrs": {"any"},
		"options":              {""},
		"timezone":             {"UTC"},
	}.Encode()}
	return u.String()
}

// clientArgs is url for PostgreSQL's own programs, which know fewer parameters than pgx.
func (s socket) clientArgs(database string, more ...string) []string {
	return append([]string{"--host", s.dir, "--port", port, "--username", pgcluster.Superuser, "--dbname", database}, more...)
}
