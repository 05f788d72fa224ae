package omniga.client;

import weka.classifiers.Classifier;

/** All that is particular to Weka 3.6, which asks for one row at a time. */
public abstract class BaseClassifier extends Classifier {
  private static final long serialVersionUID = 1;
}
