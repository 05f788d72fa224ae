package weka.classifiers.meta;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import omniga.client.Configurable;
import omniga.client.Python;
import omniga.client.TrainedModel;
import weka.classifiers.rules.ZeroR;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WeightedInstancesHandler;

/** OmniGA as a Weka classifier. The installed Python package trains and scores. */
public class OmniGA extends Configurable implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1;

  private TrainedModel trained;

  /** Answers where there is nothing to learn, as in Weka's own learners. */
  private ZeroR fallback;

  public String globalInfo() {
    return "Omnivariate decision trees of Weka models, evolved by a genetic algorithm.\n\n"
        + "The Python package omniga-weka does the work, and the probabilities are those of"
        + " `omniga predict`. Attributes that are IDs or dates are left out, and the model's text"
        + " names them. Each fold of a cross-validation is a whole search: see timeLimit.\n\n"
        + "After Magana-Mora and Bajic (2017), OmniGA: Optimized Omnivariate Decision Trees for"
        + " Generalizable Classification Models.";
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities result = super.getCapabilities();
    result.disableAll();
    result.enable(Capability.NOMINAL_ATTRIBUTES);
    result.enable(Capability.NUMERIC_ATTRIBUTES);
    result.enable(Capability.STRING_ATTRIBUTES);
    result.enable(Capability.DATE_ATTRIBUTES);
    result.enable(Capability.MISSING_VALUES);
    result.enable(Capability.NOMINAL_CLASS);
    result.enable(Capability.MISSING_CLASS_VALUES);
    result.setMinimumNumberInstances(0);
    return result;
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    getCapabilities().testWithFail(data);
    trained = null;
    fallback = null;
    trained = new TrainedModel(Python.at(getPython()), commandLine(), data, rowsOf(data));
    if (trained.isEmpty()) {
      fallback = new ZeroR();
      fallback.buildClassifier(data);
    }
  }

  /** The label of `omniga predict`, which a tuned threshold can make the less probable one. */
  @Override
  public double classifyInstance(Instance row) throws Exception {
    double[] score = score(row.dataset(), Collections.singletonList(row))[0];
    return score[score.length - 1];
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return distribution(score(row.dataset(), Collections.singletonList(row))[0]);
  }

  /** Weka 3.8's batch prediction. */
  public double[][] distributionsForInstances(Instances batch) throws Exception {
    double[][] scores = score(batch, rowsOf(batch));
    return Arrays.stream(scores).map(this::distribution).toArray(double[][]::new);
  }

  private double[] distribution(double[] score) {
    double[] shares = Arrays.copyOf(score, score.length - 1);
    if (getApplyThreshold()) {
      // The chosen label wins, and with two classes the rows keep their order, so the AUC stays.
      shares[(int) score[shares.length]] += 2;
      Arrays.setAll(shares, at -> shares[at] / 3);
    }
    return shares;
  }

  private double[][] score(Instances header, List<Instance> rows) throws Exception {
    if (trained == null) {
      throw new IllegalStateException("OmniGA: no model has been built yet");
    }
    if (header == null) {
      throw new IllegalArgumentException("OmniGA: the instance has no dataset; call setDataset");
    }
    if (fallback == null && !rows.isEmpty()) {
      // A saved model may name the Python of another machine.
      File named = new File(getPython());
      Python python = Python.at(named.isAbsolute() && !named.exists() ? "" : getPython());
      return trained.score(python, getJobs(), header, rows);
    }
    double[][] scores = new double[rows.size()][];
    for (int at = 0; at < scores.length; at++) {
      double[] shares = fallback.distributionForInstance(rows.get(at));
      scores[at] = Arrays.copyOf(shares, shares.length + 1);
      scores[at][shares.length] = fallback.classifyInstance(rows.get(at));
    }
    return scores;
  }

  private static List<Instance> rowsOf(Instances data) {
    List<Instance> rows = new ArrayList<>();
    for (int at = 0; at < data.numInstances(); at++) {
      rows.add(data.instance(at));
    }
    return rows;
  }

  @Override
  public String toString() {
    if (trained == null) {
      return "OmniGA: no model has been built yet.";
    }
    if (fallback != null) {
      return trained + "\n\n" + fallback;
    }
    String counted =
        getApplyThreshold()
            ? "applyThreshold is set, so Weka counts OmniGA's own labels, and the numbers that it"
                + " shows\nare not calibrated probabilities."
            : "Weka's evaluation counts the most probable label. To have it follow a tuned"
                + " threshold,\nset applyThreshold.";
    return trained + "\n\n" + counted + "\n";
  }

  public static void main(String[] options) {
    runClassifier(new OmniGA(), options);
  }
}
