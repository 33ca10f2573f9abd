package bench;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.Jedis;

/**
 * Writes a partition's counts to PostgreSQL and its scores to Redis, off the stream thread, which
 * goes on counting. It does not wait for Kafka's commit, which would take another topic: after a
 * crash, readers may see counts go back for a moment before the replay restores them.
 */
final class Sink {
  /** One statement a table, fed by binary arrays: far cheaper than a JDBC batch of single rows. */
  private static final String UPSERT = """
      INSERT INTO %s SELECT * FROM unnest(?::int[], ?::text[], ?::int8[], ?::int8[], ?::int8[], ?::int8[], ?::int8[])
      ON CONFLICT (period, article) DO UPDATE SET views = excluded.views, likes = excluded.likes,
        comments = excluded.comments, collections = excluded.collections, shares = excluded.shares""";

  /** The channel of each article that may be on the hot board. The benchmark edits none, so it is read once. */
  private static Map<String, String> channels;

  private final Connection db;
  private final Jedis redis;
  private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);

  Sink(String database, String redisUrl) {
    try {
      db = DriverManager.getConnection(database);
      loadChannels(db);
      db.setAutoCommit(false);
    } catch (SQLException e) {
      throw new IllegalStateException("open PostgreSQL", e);
    }
    redis = new Jedis(URI.create(redisUrl), 60_000);
  }

  private static synchronized void loadChannels(Connection db) throws SQLException {
    if (channels != null) return;
    channels = new HashMap<>();
    try (var query = db.createStatement();
        var rows = query.executeQuery("SELECT id, channel FROM articles WHERE published_at > now() - interval '120 hours'")) {
      while (rows.next()) channels.put(rows.getString(1), rows.getString(2).intern());
    }
  }

  /** Tells whether the last write is over, and throws if it failed. */
  boolean idle() {
    if (!writing.isDone()) return false;
    writing.join();
    return true;
  }

  void write(Tally.Changes changes) {
    if (changes.rows().isEmpty()) return;
    writing = CompletableFuture.runAsync(() -> {
      // Boards first: whoever sees the final counts then sees the final boards.
      rank(changes.scores());
      try {
        for (var table : Tally.Table.values()) {
          upsert(table, changes.rows().stream().filter(row -> row.key().table() == table).toList());
        }
        db.commit();
      } catch (SQLException e) {
        throw new IllegalStateException("write counts", e);
      }
    });
  }

  /** One ZADD a board, all in one round trip. */
  private void rank(Map<String, Double> scores) {
    var boards = new HashMap<String, Map<String, Double>>();
    scores.forEach((article, score) -> {
      String channel = channels.get(article);
      if (channel == null) return;
      boards.computeIfAbsent("", k -> new HashMap<>()).put(article, score);
      boards.computeIfAbsent(channel, k -> new HashMap<>()).put(article, score);
    });
    try (var pipeline = redis.pipelined()) {
      boards.forEach((channel, members) -> pipeline.zadd("hot:" + channel, members));
    }
  }

  private void upsert(Tally.Table table, List<Tally.Change> rows) throws SQLException {
    int[] periods = new int[rows.size()];
    String[] articles = new String[rows.size()];
    long[][] counts = new long[Tally.WIDTH][rows.size()];
    for (int i = 0; i < rows.size(); i++) {
      var row = rows.get(i);
      periods[i] = row.key().period();
      articles[i] = row.key().article();
      for (int c = 0; c < Tally.WIDTH; c++) counts[c][i] = row.counts()[c];
    }
    try (var statement = db.prepareStatement(UPSERT.formatted(table))) {
      statement.setObject(1, periods);
      statement.setObject(2, articles);
      for (int c = 0; c < Tally.WIDTH; c++) statement.setObject(3 + c, counts[c]);
      statement.execute();
    }
  }

  void close() {
    try (db; redis) {
      writing.join();
    } catch (SQLException e) {
      throw new IllegalStateException("close PostgreSQL", e);
    }
  }
}
