package bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * A partition's counts, cached in a hash table. An event looks up its quarter hour's row, which leads
 * to those of the day, the article and the site. Only quarter hours are stored: the rest are sums.
 */
final class Tally {
  static final String STORE = "counts";
  static final int WIDTH = 5;

  enum Table { QUARTERS, DAYS, TOTALS, SITE }

  record Key(Table table, int period, String article) {}

  /** An absolute value, so that writing it again after a crash is harmless. */
  record Change(Key key, long[] counts) {}

  record Changes(List<Change> rows, Map<String, Double> scores) {}

  private static final class Row {
    final long[] counts = new long[WIDTH];
    Key key;
    Row parent;
    boolean unsent, unsaved;
  }

  private final KeyValueStore<byte[], byte[]> store;
  private final int partition;
  private final Map<Key, Row> rows = new HashMap<>();
  private final List<Row> unsent = new ArrayList<>(), unsaved = new ArrayList<>();

  /** Everything restored is sent again: the partition's last owner may have committed more than it sent. */
  Tally(KeyValueStore<byte[], byte[]> store, int partition) {
    this.store = store;
    this.partition = partition;
    try (var all = store.all()) {
      all.forEachRemaining(stored -> {
        String article = new String(stored.key, 4, stored.key.length - 4, UTF_8);
        var counts = ByteBuffer.wrap(stored.value);
        for (int i = 0; i < WIDTH; i++) add(article, ByteBuffer.wrap(stored.key).getInt(), i, counts.getLong());
      });
    }
  }

  void add(String article, int quarter, int count, long delta) {
    Row row = row(new Key(Table.QUARTERS, quarter, article));
    if (!row.unsaved) row.unsaved = unsaved.add(row);
    for (; row != null; row = row.parent) {
      row.counts[count] += delta;
      if (!row.unsent) row.unsent = unsent.add(row);
    }
  }

  private Row row(Key key) {
    Row row = rows.get(key);
    if (row == null) {
      rows.put(key, row = new Row());
      row.key = key;
      row.parent = switch (key.table) {
        case QUARTERS -> row(new Key(Table.DAYS, key.period / 96, key.article));
        case DAYS -> row(new Key(Table.TOTALS, 0, key.article));
        case TOTALS -> row(new Key(Table.SITE, partition, ""));
        case SITE -> null;
      };
    }
    return row;
  }

  /** Writes what changed to the store. It must run before each commit. */
  void save() {
    for (Row row : unsaved) {
      byte[] article = row.key.article.getBytes(UTF_8);
      var counts = ByteBuffer.allocate(WIDTH * Long.BYTES);
      counts.asLongBuffer().put(row.counts);
      store.put(ByteBuffer.allocate(4 + article.length).putInt(row.key.period).put(article).array(), counts.array());
      row.unsaved = false;
    }
    unsaved.clear();
  }

  /** Returns the rows and the hot scores that changed since the last call. */
  Changes drain(long nowMillis) {
    var changes = new Changes(new ArrayList<>(unsent.size()), new HashMap<>());
    for (Row row : unsent) {
      changes.rows.add(new Change(row.key, row.counts.clone()));
      if (row.key.table == Table.TOTALS) {
        Row today = rows.get(new Key(Table.DAYS, (int) (nowMillis / 86_400_000), row.key.article));
        changes.scores.put(row.key.article, points(row.counts) + (today == null ? 0 : 2 * points(today.counts)));
      }
      row.unsent = false;
    }
    unsent.clear();
    return changes;
  }

  private static double points(long[] c) {
    return c[0] + 3 * c[1] + 5 * c[2] + 8 * c[3] + 5 * c[4];
  }
}
