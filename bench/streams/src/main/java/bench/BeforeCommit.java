package bench;

import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.AbstractStoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;

/**
 * Runs an action inside each transaction, just before its commit, by posing as a store with a cache.
 * That lets Tally be its own cache and still count exactly once. The built-in cache is a tree behind
 * locks and timers, and took over a third of the time. These interfaces are internal to Streams:
 * after an upgrade, kill the program during a run and see that the counts still come out right.
 */
final class BeforeCommit implements StateStore, CachedStateStore<Void, Void> {
  static final String NAME = "before-commit";

  Runnable action = () -> {};
  private InternalProcessorContext<?, ?> context;

  static StoreBuilder<BeforeCommit> builder() {
    return new AbstractStoreBuilder<Void, Void, BeforeCommit>(NAME, null, null, Time.SYSTEM) {
      @Override
      public BeforeCommit build() {
        return new BeforeCommit();
      }
    }.withLoggingDisabled();
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    this.context = (InternalProcessorContext<?, ?>) context;
    context.register(root, (key, value) -> {});
  }

  @Override
  public void flushCache() {
    // A store takes the time of its changelog record from the record in hand, and a commit has none.
    var before = context.recordContext();
    context.setRecordContext(new ProcessorRecordContext(System.currentTimeMillis(), -1, -1, null, new RecordHeaders()));
    action.run();
    context.setRecordContext(before);
  }

  @Override public String name() { return NAME; }
  @Override public boolean persistent() { return false; }
  @Override public boolean isOpen() { return true; }
  @Override public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean sendOld) { return false; }
  @Override public void clearCache() {}
  @Override public void close() {}
}
