package servers

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

//go:embed kafka.pom.xml
var kafkaPOM []byte

// kafkaJars returns a folder with the broker's jars. The first call on a machine fetches them
// through Maven, so that the user's mirror and proxy settings apply.
func kafkaJars(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(kafkaPOM)
	dir := filepath.Join(cache, "hotboard", fmt.Sprintf("kafka-%x", digest[:6]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}

	// go test runs packages side by side, and each of them may get here.
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock %s: %w", dir, err)
	}
	defer lock.Close()

	jars := filepath.Join(dir, "jars")
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}
	if err := fetchJars(ctx, dir, jars); err != nil {
		return "", fmt.Errorf("fetch Kafka's jars: %w", err)
	}
	return jars, nil
}

func fetchJars(ctx context.Context, dir, jars string) error {
	mvn, err := Find("mvn")
	if err != nil {
		return err
	}
	pom, unfinished := filepath.Join(dir, "pom.xml"), filepath.Join(dir, "unfinished")
	if err := os.WriteFile(pom, kafkaPOM, 0o600); err != nil {
		return err
	}
	if err := os.RemoveAll(unfinished); err != nil {
		return err
	}
	err = runTool(ctx, mvn, "--batch-mode", "--quiet", "--strict-checksums", "--file", pom,
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory="+unfinished)
	if err != nil {
		return err
	}
	return os.Rename(unfinished, jars)
}
