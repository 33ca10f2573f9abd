package bench;

import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.Stores;

/**
 * Counts events by hotboard's rules with Kafka Streams, as fast as we could make it go.
 *
 * <p>Arguments: brokers, prefix (it reads PREFIX.events), JDBC URL, Redis URL, state folder, and how many
 * view slots and ids one partition may remember.
 */
public final class Main {
  public static void main(String[] args) {
    String brokers = args[0], prefix = args[1], database = args[2], redis = args[3], stateDir = args[4];
    var topology = topology(prefix + ".events", database, redis, Integer.parseInt(args[5]));
    var streams = new KafkaStreams(topology, settings(brokers, prefix, stateDir));
    streams.setUncaughtExceptionHandler(e -> StreamThreadExceptionResponse.SHUTDOWN_CLIENT);
    streams.setStateListener((now, before) -> {
      if (now == KafkaStreams.State.ERROR) {
        Runtime.getRuntime().halt(1);
      }
    });
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
  }

  /**
   * One processor does it all. Records come keyed by article, so nothing is repartitioned, and the
   * stores take bytes, so nothing is serialized twice.
   */
  private static Topology topology(String topic, String database, String redis, int keys) {
    var bytes = Serdes.ByteArray();
    return new Topology()
        .addSource("events", bytes.deserializer(), bytes.deserializer(), topic)
        .addProcessor("count", () -> new Counter(new Sink(database, redis)), "events")
        // lruMap is the one built-in store that is a hash table; the others are trees or skip lists,
        // which miss the CPU's cache at every level. Its keys are written once, so a cache saves nothing.
        .addStateStore(Stores.keyValueStoreBuilder(Stores.lruMap(Counter.SEEN, keys), bytes, bytes), "count")
        // States must never be evicted, which rules lruMap out.
        .addStateStore(Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(Counter.STATES), bytes, bytes), "count")
        // Tally caches this one, and folds a row's updates into one changelog record a commit.
        .addStateStore(Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(Tally.STORE), bytes, bytes), "count")
        .addStateStore(BeforeCommit.builder(), "count");
  }

  private static Properties settings(String brokers, String prefix, String stateDir) {
    var p = new Properties();
    p.put(StreamsConfig.APPLICATION_ID_CONFIG, prefix);
    p.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, brokers);
    p.put(StreamsConfig.STATE_DIR_CONFIG, stateDir);
    p.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    p.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Runtime.getRuntime().availableProcessors());
    // The default, 100 ms, empties the cache ten times a second. Readers never wait for a commit,
    // because the sink does not.
    p.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5_000);
    // The default, 10 s, must outlast a commit interval and a slow write to PostgreSQL.
    p.put(StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG), 120_000);
    // Fewer, larger fetches and polls; buffering as much keeps Streams from pausing partitions,
    // which throws fetched records away.
    p.put(StreamsConfig.consumerPrefix(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG), 4 << 20);
    p.put(StreamsConfig.consumerPrefix(ConsumerConfig.RECEIVE_BUFFER_CONFIG), 1 << 20);
    p.put(StreamsConfig.consumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 10_000);
    p.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 20_000);
    // There is one input, so there is no other partition to wait for.
    p.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
    // Nearly every event writes a changelog record. They are hashes, so they are sent uncompressed.
    p.put(StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 512 << 10);
    p.put(StreamsConfig.producerPrefix(ProducerConfig.SEND_BUFFER_CONFIG), 1 << 20);
    // Nobody collects the clients' telemetry.
    p.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    return p;
  }
}
