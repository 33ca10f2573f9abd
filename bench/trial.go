package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/IBM/sarama"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

// A trial is one contender's turn. It starts from nothing and leaves nothing to slow the next one.
type trial struct {
	*rig
	name      string // of its database and its folder, and the prefix of its topics
	cleanups  []func() error
	processes []*process
}

// inTrial runs measure in a new trial. An error comes with what the trial's programs last wrote.
func inTrial[T any](r *rig, measure func(*trial) (T, error)) (T, error) {
	r.trials++
	t := &trial{rig: r, name: fmt.Sprint("trial", r.trials)}
	t.later(func() error { return os.RemoveAll(t.folder()) })
	result, err := measure(t)
	for _, cleanup := range slices.Backward(t.cleanups) {
		err = errors.Join(err, cleanup())
	}
	for _, p := range t.processes {
		if err != nil && p.output.Len() > 0 {
			err = fmt.Errorf("%w\n%s wrote:\n%s", err, p.cmd.Path, p.lastWords())
		}
	}
	return result, err
}

func (t *trial) later(cleanup func() error) { t.cleanups = append(t.cleanups, cleanup) }

func (t *trial) folder() string { return filepath.Join(t.dir, t.name) }

// newDatabase returns the URL of an empty database.
func (t *trial) newDatabase(ctx context.Context) (*url.URL, error) {
	if err := need(ctx, &t.postgres, servers.StartPostgres); err != nil {
		return nil, err
	}
	admin, err := pgx.Connect(ctx, t.postgres.URL())
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	t.later(func() error {
		ctx := context.WithoutCancel(ctx)
		_, err := admin.Exec(ctx, "DROP DATABASE IF EXISTS "+t.name+" WITH (FORCE)")
		return errors.Join(err, admin.Close(ctx))
	})
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+t.name); err != nil {
		return nil, fmt.Errorf("create a database: %w", err)
	}
	database, err := url.Parse(t.postgres.URL())
	if err != nil {
		return nil, fmt.Errorf("read PostgreSQL's URL: %w", err)
	}
	database.Path = "/" + t.name
	return database, nil
}

// newRedis returns a client of an empty Redis.
func (t *trial) newRedis(ctx context.Context) (*redis.Client, error) {
	if err := need(ctx, &t.redis, servers.StartRedis); err != nil {
		return nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: t.redis.Addr()})
	t.later(func() error { return errors.Join(client.FlushAll(context.WithoutCancel(ctx)).Err(), client.Close()) })
	return client, nil
}

// newTopic creates the topic that outside producers write to. The trial ends by deleting it, and
// every topic that the contender made beside it.
func (t *trial) newTopic(ctx context.Context) error {
	if err := t.needKafka(ctx); err != nil {
		return err
	}
	admin, err := sarama.NewClusterAdmin([]string{t.kafka.Addr()}, sarama.NewConfig())
	if err != nil {
		return fmt.Errorf("connect to Kafka: %w", err)
	}
	t.later(func() error {
		topics, err := admin.ListTopics()
		for topic := range topics {
			if strings.HasPrefix(topic, t.name+".") || strings.HasPrefix(topic, t.name+"-") {
				err = errors.Join(err, admin.DeleteTopic(topic))
			}
		}
		return errors.Join(err, admin.Close())
	})
	if err := admin.CreateTopic(t.topic(), &sarama.TopicDetail{NumPartitions: 4, ReplicationFactor: 1}, false); err != nil {
		return fmt.Errorf("create %s: %w", t.topic(), err)
	}
	return nil
}

func (t *trial) topic() string { return t.name + ".events" }

// inTurn measures hotboard and its rival, or the one that -only names.
func inTurn[T any](r *rig, hotboard, rival starter, measure func(starter) (T, error)) (ours, theirs T, err error) {
	side := func(name string, start starter, result *T) func() error {
		return func() (err error) {
			if r.only != "" && r.only != name {
				return nil
			}
			if *result, err = measure(start); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		}
	}
	err = r.alternate(side("hotboard", hotboard, &ours), side("rival", rival, &theirs))
	return ours, theirs, err
}

// alternate runs a first in odd rounds and b first in even ones, so that neither always meets the colder servers.
func (r *rig) alternate(a, b func() error) error {
	if r.round%2 == 0 {
		a, b = b, a
	}
	if err := a(); err != nil {
		return err
	}
	return b()
}
