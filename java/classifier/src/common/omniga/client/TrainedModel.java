package omniga.client;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/** An OmniGA model file in memory, with its text. It is what a saved Weka model carries. */
public final class TrainedModel implements Serializable {
  private static final long serialVersionUID = 1;

  /** The name under which the Python side keeps it open. */
  private final String key = UUID.randomUUID().toString();

  private final Attribute target;
  private final String text;
  private final byte[] file;

  /** Trains with these options of `omniga train`, or opens the model file that they name. */
  public TrainedModel(Python python, Message options, Instances data, List<Instance> rows)
      throws Exception {
    target = data.classAttribute();
    Message request = new Message().add("build").add(key).add(options);
    request.add(Message.features(data, rows)).add(Message.column(target, rows));
    request.add(rows.stream().mapToDouble(Instance::weight).toArray());
    List<byte[]> reply = python.call(request);
    text = Message.text(reply.get(0));
    file = reply.get(1);
  }

  /** Whether the data was too small to learn from. The text then says so. */
  public boolean isEmpty() {
    return file.length == 0;
  }

  /** For each row, the probability of each declared label, and then the chosen label's index. */
  public double[][] score(Python python, String jobs, Instances header, List<Instance> rows)
      throws Exception {
    Message features = Message.features(header, rows);
    Message labels = Message.column(target, Collections.emptyList());
    List<byte[]> reply = Collections.emptyList();
    // The file travels only after an empty reply, which says that Python does not have it open.
    for (byte[] sent = {}; reply.isEmpty(); sent = file) {
      Message request = new Message().add("score").add(key).add(sent).add(jobs);
      reply = python.call(request.add(features).add(labels));
    }
    DoubleBuffer numbers = ByteBuffer.wrap(reply.get(0)).asDoubleBuffer();
    double[][] scores = new double[rows.size()][target.numValues() + 1];
    for (double[] row : scores) {
      numbers.get(row);
    }
    return scores;
  }

  @Override
  public String toString() {
    return text;
  }
}
