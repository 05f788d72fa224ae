package omniga.client;

import java.util.Locale;

/** The options that hold text. All but the last two go to Python, named as in `omniga train`. */
public enum Setting {
  PROTOCOL(
      "cv searches on out-of-fold scores and blends the best trees, readable keeps to a model that"
          + " a person can read, and paper follows Magana-Mora and Bajic (2017).",
      "cv", "readable", "paper"),
  TERMS("For the readable protocol: the most terms in the model. Empty for the default."),
  METRIC(
      "What to tune for. Weka's evaluation follows the tuned threshold only with applyThreshold.",
      "f1", "accuracy", "precision", "balanced_accuracy", "mcc", "auc"),
  POSITIVE("The positive label. If empty: yes, 1 or case, or else the rarer one."),
  SENSITIVITY(
      "The share of positive rows, such as 0.9, that the threshold should catch. Weka's evaluation"
          + " follows the threshold only with applyThreshold."),
  POPULATION("Trees in each generation. If empty, it follows from the number of rows."),
  GENERATIONS("Generations to evolve. If empty, it follows from the number of rows."),
  TIME_LIMIT("Seconds for each search, so for each fold of a cross-validation. Empty for none."),
  JOBS("Worker processes. If empty, one for each core. It never changes the result."),
  SETTINGS("A TOML file of further settings. In the editor, choose a folder for none."),
  MODEL(
      "A file from `omniga train`, to use instead of training. Test it only on rows that it has not"
          + " seen. In the editor, choose a folder for none."),
  FURTHER(
      "Further options of `omniga train` without their dashes, such as: group=patient keep=zip"),
  PYTHON("A Python that has omniga-weka. If empty, the one that wrote this package.");

  public final String tip;

  /** The values allowed, with the default first, or none if any text will do. */
  public final String[] choices;

  Setting(String tip, String... choices) {
    this.tip = tip;
    this.choices = choices;
  }

  public String flag() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
