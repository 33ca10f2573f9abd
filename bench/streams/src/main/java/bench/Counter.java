package bench;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/** Decides which of a partition's events count. */
final class Counter implements Processor<byte[], byte[], Void, Void> {
  static final String SEEN = "seen", STATES = "states";

  private static final int VIEWS = 0, LIKES = 1, COMMENTS = 2, COLLECTIONS = 3, SHARES = 4;
  private static final int OFF = -1;
  private static final long ID_KEY = -1;
  /** Keys go when the store's budget evicts them, so they need no value and can share this one. */
  private static final byte[] PRESENT = {1};
  /** The longest that counts wait for the sink: hotboard's whole allowance for freshness, four of its windows. */
  private static final long FLUSH_MILLIS = 1_000;
  /**
   * The same while working off a backlog, when counts are stale anyway. A row is written once however
   * often it changed; flushing every second, PostgreSQL took nearly as much CPU as this program.
   */
  private static final long BACKLOG_FLUSH_MILLIS = 5_000;
  /** Counted by thread: one partition often looks idle only because its thread is busy with another. */
  private static final ThreadLocal<long[]> RECORDS = ThreadLocal.withInitial(() -> new long[1]);

  private final HashStream128 hash = Hashing.xxh3_128().hashStream();
  private final Sink sink;
  private ProcessorContext<Void, Void> context;
  private KeyValueStore<byte[], byte[]> seen, states;
  private Tally tally;
  private long flushedAt, producedAt, recordsAtLastTick;

  Counter(Sink sink) {
    this.sink = sink;
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    this.context = context;
    seen = context.getStateStore(SEEN);
    states = context.getStateStore(STATES);
    tally = new Tally(context.getStateStore(Tally.STORE), context.taskId().partition());
    context.<BeforeCommit>getStateStore(BeforeCommit.NAME).action = tally::save;
    context.schedule(Duration.ofMillis(100), PunctuationType.WALL_CLOCK_TIME, this::tick);
  }

  /** Flushes early once the input runs dry, so that the end of a backlog does not wait out the timer. */
  private void tick(long now) {
    long records = RECORDS.get()[0];
    long interval = now - producedAt > FLUSH_MILLIS ? BACKLOG_FLUSH_MILLIS : FLUSH_MILLIS;
    if (sink.idle() && (records == recordsAtLastTick || now - flushedAt >= interval)) {
      sink.write(tally.drain(now));
      flushedAt = now;
    }
    recordsAtLastTick = records;
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    RECORDS.get()[0]++;
    producedAt = record.timestamp();
    Event e = Event.parse(record.value(), context.currentSystemTimeMs());
    // An event with its own time needs no key for its id if a slot or a state covers it.
    // hotboard spares itself the key only for a slot, so this does a little less work.
    boolean covered = e.timed() && switch (e.type()) {
      case "view" -> e.user() != null;
      case "comment" -> e.comment() != null;
      case "share" -> false;
      default -> true;
    };
    if (e.id() != null && !covered && !isNew(key(e, e.id(), ID_KEY))) {
      return;
    }
    switch (e.type()) {
      case "view" -> {
        if (e.user() == null || isNew(key(e, e.user(), e.viewSlot()))) tally.add(e.article(), e.quarter(), VIEWS, 1);
      }
      case "like", "unlike" -> turn(e, e.user(), LIKES);
      case "collect", "uncollect" -> turn(e, e.user(), COLLECTIONS);
      case "comment", "uncomment" -> {
        if (e.comment() == null) tally.add(e.article(), e.quarter(), COMMENTS, 1);
        else turn(e, e.comment(), COMMENTS);
      }
      case "share" -> tally.add(e.article(), e.quarter(), SHARES, 1);
      default -> throw new IllegalArgumentException("unknown type " + e.type());
    }
  }

  private boolean isNew(byte[] key) {
    return seen.putIfAbsent(key, PRESENT) == null;
  }

  /** A state is the newest time seen and the quarter hour that holds its count, or OFF. */
  private void turn(Event e, String subject, int count) {
    byte[] key = key(e, subject, count), old = states.get(key);
    int added = OFF;
    if (old != null) {
      var state = ByteBuffer.wrap(old);
      if (e.micros() < state.getLong()) return;
      added = state.getInt();
    }
    boolean on = !e.type().startsWith("un");
    if (on && added == OFF) {
      added = e.quarter();
      tally.add(e.article(), added, count, 1);
    } else if (!on && added != OFF) {
      tally.add(e.article(), added, count, -1);
      added = OFF;
    }
    states.put(key, ByteBuffer.allocate(12).putLong(e.micros()).putInt(added).array());
  }

  private byte[] key(Event e, String subject, long scope) {
    return hash.reset().putString(e.article()).putString(subject).putLong(scope).get().toByteArray();
  }

  @Override
  public void close() {
    sink.close();
  }
}
