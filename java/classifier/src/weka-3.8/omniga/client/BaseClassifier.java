package omniga.client;

import weka.classifiers.AbstractClassifier;

/** All that is particular to Weka 3.8. */
public abstract class BaseClassifier extends AbstractClassifier {
  private static final long serialVersionUID = 1;

  protected BaseClassifier() {
    // A call to Python costs as much as scoring hundreds of rows.
    setBatchSize("20000");
  }

  @Override
  public boolean implementsMoreEfficientBatchPrediction() {
    return true;
  }
}
