package servers

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// StartKafka starts one Apache Kafka node that is both broker and KRaft controller.
// It creates no topics by itself. Durable gives it a larger heap and the optimizing compiler;
// either way, what it has acknowledged survives [Server.Kill].
func StartKafka(ctx context.Context, opts Options) (*Server, error) {
	return start(ctx, "kafka", func(s *Server, _ string) error {
		java, err := Find("java")
		if err != nil {
			return err
		}
		jars, err := kafkaJars(ctx)
		if err != nil {
			return err
		}
		config, err := writeKafkaConfig(ctx, s, opts.Settings)
		if err != nil {
			return err
		}

		jvm := []string{
			"-cp", filepath.Join(jars, "*"),
			"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
			"-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info", // says when it is ready
		}
		lean := []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}

		const clusterIDLength = 22
		format := []string{"kafka.tools.StorageTool", "format", "--config", config, "--cluster-id", rand.Text()[:clusterIDLength]}
		if err := runTool(ctx, java, slices.Concat(jvm, lean, format)...); err != nil {
			return fmt.Errorf("format its storage (Kafka needs Java 17 or newer): %w", err)
		}

		tuning := lean
		if opts.Durable {
			tuning = []string{"-Xms1g", "-Xmx1g", "-XX:+UseG1GC"}
		}
		s.url = s.addr
		s.launch = func(ctx context.Context) (*child.Process, error) {
			return launchUntil(ctx, "Kafka Server started", java, slices.Concat(jvm, tuning, []string{"kafka.Kafka", config})...)
		}
		return nil
	})
}

func writeKafkaConfig(ctx context.Context, s *Server, extra map[string]string) (string, error) {
	controllerPort, err := freePort(ctx)
	if err != nil {
		return "", err
	}
	controller := net.JoinHostPort(host, controllerPort)

	properties := map[string]string{
		"node.id":                   "1",
		"process.roles":             "broker,controller",
		"listeners":                 "PLAINTEXT://" + s.addr + ",CONTROLLER://" + controller,
		"advertised.listeners":      "PLAINTEXT://" + s.addr,
		"controller.listener.names": "CONTROLLER",
		"controller.quorum.voters":  "1@" + controller,
		"log.dirs":                  filepath.Join(s.dir, "data"),
		"auto.create.topics.enable": "false",

		// Groups form at once and may ask for short sessions.
		"group.initial.rebalance.delay.ms": "0",
		"group.min.session.timeout.ms":     "100",

		// The internal topics default to 50 partitions on three brokers.
		"offsets.topic.num.partitions":             "2",
		"offsets.topic.replication.factor":         "1",
		"transaction.state.log.num.partitions":     "2",
		"transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr":            "1",

		"log.cleaner.dedupe.buffer.size": "8388608", // the default takes 128 MiB of the heap
	}
	maps.Copy(properties, extra)

	var text []byte
	for name, value := range properties {
		text = fmt.Appendf(text, "%s=%s\n", name, value)
	}
	path := filepath.Join(s.dir, "server.properties")
	return path, os.WriteFile(path, text, 0o600)
}
