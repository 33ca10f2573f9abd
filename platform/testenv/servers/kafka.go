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
	"strconv"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// A cluster is what the nodes of one Kafka have in common.
type cluster struct {
	id, controller string
	nodes          int // counted by the first
}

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
		config, err := writeKafkaConfig(ctx, s, opts)
		if err != nil {
			return err
		}

		jvm := []string{
			"-cp", filepath.Join(jars, "*"),
			"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
			"-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info", // says when it is ready
		}
		lean := []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}

		format := []string{"kafka.tools.StorageTool", "format", "--config", config, "--cluster-id", s.cluster.id}
		if opts.Password != "" {
			for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
				format = append(format, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, User, opts.Password))
			}
		}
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

func writeKafkaConfig(ctx context.Context, s *Server, opts Options) (string, error) {
	controllerPort, err := freePort(ctx)
	if err != nil {
		return "", err
	}
	const clusterIDLength = 22
	controller := net.JoinHostPort(host, controllerPort)
	s.cluster = cluster{id: rand.Text()[:clusterIDLength], controller: controller, nodes: 1}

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
	if opts.Join != nil {
		opts.Join.cluster.nodes++
		s.cluster = opts.Join.cluster
		properties["node.id"], properties["process.roles"] = strconv.Itoa(s.cluster.nodes), "broker"
		properties["listeners"], properties["controller.quorum.voters"] = "PLAINTEXT://"+s.addr, "1@"+s.cluster.controller
	}
	if opts.Password != "" {
		if err := addSecureListener(ctx, s, opts.Password, properties); err != nil {
			return "", err
		}
	}
	maps.Copy(properties, opts.Settings)

	var text []byte
	for name, value := range properties {
		text = fmt.Appendf(text, "%s=%s\n", name, value)
	}
	path := filepath.Join(s.dir, "server.properties")
	return path, os.WriteFile(path, text, 0o600)
}

func addSecureListener(ctx context.Context, s *Server, password string, properties map[string]string) error {
	if _, err := s.secure(ctx); err != nil {
		return err
	}
	properties["listeners"] += ",SASL_SSL://" + s.secureAddr
	properties["advertised.listeners"] += ",SASL_SSL://" + s.secureAddr
	properties["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL"
	const listener, modules = "listener.name.sasl_ssl.", "org.apache.kafka.common.security."
	maps.Copy(properties, map[string]string{
		"ssl.keystore.type":       "PEM",
		"ssl.keystore.location":   s.keyFile(),
		"sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",

		listener + "plain.sasl.jaas.config":         fmt.Sprintf("%splain.PlainLoginModule required user_%s=%q;", modules, User, password),
		listener + "scram-sha-256.sasl.jaas.config": modules + "scram.ScramLoginModule required;",
		listener + "scram-sha-512.sasl.jaas.config": modules + "scram.ScramLoginModule required;",
	})
	return nil
}
