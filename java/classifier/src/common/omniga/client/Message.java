package omniga.client;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/** Fields of bytes, each after its length. omniga_weka/io/messages.py is the other end. */
public final class Message {
  private final ByteArrayOutputStream fields = new ByteArrayOutputStream();

  public Message add(byte[] field) {
    fields.write(ByteBuffer.allocate(4).putInt(field.length).array(), 0, 4);
    fields.write(field, 0, field.length);
    return this;
  }

  public Message add(String text) {
    return add(text.getBytes(StandardCharsets.UTF_8));
  }

  public Message add(double[] numbers) {
    ByteBuffer field = ByteBuffer.allocate(Math.multiplyExact(8, numbers.length));
    field.asDoubleBuffer().put(numbers);
    return add(field.array());
  }

  public Message add(Message inner) {
    return add(inner.bytes());
  }

  byte[] bytes() {
    return fields.toByteArray();
  }

  static List<byte[]> split(byte[] message) {
    List<byte[]> fields = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(message); rest.hasRemaining(); ) {
      byte[] field = new byte[rest.getInt()];
      rest.get(field);
      fields.add(field);
    }
    return fields;
  }

  public static String text(byte[] field) {
    return new String(field, StandardCharsets.UTF_8);
  }

  /** Every attribute but the class. */
  public static Message features(Instances header, List<Instance> rows) throws ParseException {
    Message columns = new Message();
    for (int at = 0; at < header.numAttributes(); at++) {
      if (at != header.classIndex() && !header.attribute(at).isRelationValued()) {
        columns.add(column(header.attribute(at), rows));
      }
    }
    return columns;
  }

  /** The name, the kind, the texts that cells refer to, and the cells. */
  public static Message column(Attribute attribute, List<Instance> rows) throws ParseException {
    Message texts = new Message();
    for (int at = 0; attribute.isNominal() && at < attribute.numValues(); at++) {
      texts.add(attribute.value(at));
    }
    // Weka reads a date in the local time zone, and `omniga predict` in UTC.
    // The attribute's own format is not safe for several threads.
    SimpleDateFormat local = null;
    SimpleDateFormat utc = null;
    if (attribute.isDate()) {
      local = new SimpleDateFormat(attribute.getDateFormat());
      utc = new SimpleDateFormat(attribute.getDateFormat());
      utc.setTimeZone(TimeZone.getTimeZone("UTC"));
    }
    double[] cells = new double[rows.size()];
    for (int row = 0, strings = 0; row < cells.length; row++) {
      double cell = rows.get(row).value(attribute.index());
      if (attribute.isString() && !Double.isNaN(cell)) {
        texts.add(attribute.value((int) cell));
        cell = strings++;
      } else if (utc != null && !Double.isNaN(cell)) {
        cell = utc.parse(local.format(new Date((long) cell))).getTime();
      }
      cells[row] = cell;
    }
    String kind = new String[] {"numeric", "nominal", "string", "date"}[attribute.type()];
    return new Message().add(attribute.name()).add(kind).add(texts).add(cells);
  }
}
