package bench;

import com.alibaba.fastjson2.JSONReader;
import com.alibaba.fastjson2.util.Fnv;
import java.time.Instant;

/** One event. {@code micros} is its own time if {@code timed}, else the time of receipt. */
record Event(String type, String article, String user, String id, String comment, long micros, boolean timed) {
  private static final long TYPE = Fnv.hashCode64("type"), ARTICLE = Fnv.hashCode64("article_id"),
      USER = Fnv.hashCode64("user_id"), ID = Fnv.hashCode64("id"), COMMENT = Fnv.hashCode64("comment_id"),
      AT = Fnv.hashCode64("at");

  /** Reads token by token: no reflection, no strings for names, and no java.time formatter. */
  static Event parse(byte[] json, long receivedMillis) {
    String type = null, article = null, user = null, id = null, comment = null;
    Instant at = null;
    try (var r = JSONReader.of(json)) {
      r.nextIfObjectStart();
      while (!r.nextIfObjectEnd()) {
        long name = r.readFieldNameHashCode();
        if (name == TYPE) type = r.readString();
        else if (name == ARTICLE) article = r.readString();
        else if (name == USER) user = r.readString();
        else if (name == ID) id = r.readString();
        else if (name == COMMENT) comment = r.readString();
        else if (name == AT) at = r.readOffsetDateTime().toInstant();
        else throw new IllegalArgumentException("unknown field " + r.getFieldName());
      }
    }
    long micros = at == null ? receivedMillis * 1000 : at.getEpochSecond() * 1_000_000 + at.getNano() / 1000;
    return new Event(type, article, user, id, comment, micros, at != null);
  }

  int quarter() {
    return (int) (micros / 900_000_000L);
  }

  long viewSlot() {
    return micros / 1_800_000_000L;
  }
}
