package omniga.client;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import weka.core.Option;
import weka.core.Randomizable;
import weka.core.SelectedTag;
import weka.core.Tag;
import weka.core.Utils;

/** OmniGA's options, for Weka's command line and its property editor. Python checks the values. */
public abstract class Configurable extends BaseClassifier implements Randomizable {
  private static final long serialVersionUID = 1;

  /** Only what the user has set, so that the defaults stay Python's. */
  private final Map<Setting, String> given = new TreeMap<>();

  private int seed;
  private boolean applyThreshold;

  /** The options as `omniga train` spells them. */
  protected Message commandLine() throws Exception {
    // Weka's meta classifiers draw negative seeds too.
    Message words = new Message().add("--seed=" + Integer.toUnsignedString(seed));
    for (Setting setting : given.keySet()) {
      if (setting != Setting.FURTHER && setting != Setting.PYTHON) {
        words.add("--" + setting.flag() + "=" + get(setting));
      }
    }
    // Weka stops reading its own options at a word that starts with two dashes.
    for (String word : Utils.splitOptions(getFurther())) {
      words.add("--" + word.replaceFirst("^-+", ""));
    }
    return words;
  }

  @Override
  public Enumeration<Option> listOptions() {
    List<Option> options = new ArrayList<>();
    for (Setting setting : Setting.values()) {
      String value = setting.choices.length > 0 ? String.join("|", setting.choices) : "value";
      String synopsis = "-" + setting.flag() + " <" + value + ">";
      options.add(new Option("\t" + setting.tip, setting.flag(), 1, synopsis));
    }
    options.add(new Option("\t" + seedTipText(), "S", 1, "-S <num>"));
    options.add(
        new Option("\t" + applyThresholdTipText(), "apply-threshold", 0, "-apply-threshold"));
    for (Enumeration<?> inherited = super.listOptions(); inherited.hasMoreElements(); ) {
      options.add((Option) inherited.nextElement());
    }
    return Collections.enumeration(options);
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    for (Setting setting : Setting.values()) {
      set(setting, Utils.getOption(setting.flag(), options));
    }
    String number = Utils.getOption('S', options);
    seed = number.isEmpty() ? 0 : Integer.parseInt(number);
    applyThreshold = Utils.getFlag("apply-threshold", options);
    super.setOptions(options);
  }

  @Override
  public String[] getOptions() {
    List<String> options = new ArrayList<>();
    given.forEach((setting, value) -> Collections.addAll(options, "-" + setting.flag(), value));
    Collections.addAll(options, "-S", String.valueOf(seed));
    if (applyThreshold) {
      options.add("-apply-threshold");
    }
    Collections.addAll(options, super.getOptions());
    return options.toArray(new String[0]);
  }

  private String get(Setting setting) {
    return given.getOrDefault(setting, "");
  }

  private void set(Setting setting, String value) {
    List<String> choices = Arrays.asList(setting.choices);
    if (value.trim().isEmpty() || choices.indexOf(value) == 0) {
      given.remove(setting);
    } else if (choices.isEmpty() || choices.contains(value)) {
      given.put(setting, value);
    } else {
      throw new IllegalArgumentException(
          "-" + setting.flag() + " must be one of " + choices + ", not '" + value + "'");
    }
  }

  private void set(Setting setting, SelectedTag choice) {
    set(setting, choice.getSelectedTag().getReadable());
  }

  /** Weka's file chooser has no way to choose nothing, so by its custom a folder means that. */
  private void set(Setting setting, File file) {
    set(setting, file == null || file.isDirectory() ? "" : file.getPath());
  }

  private SelectedTag choice(Setting setting) {
    Tag[] tags = new Tag[setting.choices.length];
    Arrays.setAll(tags, at -> new Tag(at, setting.choices[at]));
    return new SelectedTag(Math.max(0, Arrays.asList(setting.choices).indexOf(get(setting))), tags);
  }

  // The property editor finds these by their names.

  public SelectedTag getProtocol() { return choice(Setting.PROTOCOL); }
  public void setProtocol(SelectedTag value) { set(Setting.PROTOCOL, value); }
  public String protocolTipText() { return Setting.PROTOCOL.tip; }

  public String getTerms() { return get(Setting.TERMS); }
  public void setTerms(String value) { set(Setting.TERMS, value); }
  public String termsTipText() { return Setting.TERMS.tip; }

  public SelectedTag getMetric() { return choice(Setting.METRIC); }
  public void setMetric(SelectedTag value) { set(Setting.METRIC, value); }
  public String metricTipText() { return Setting.METRIC.tip; }

  public String getPositive() { return get(Setting.POSITIVE); }
  public void setPositive(String value) { set(Setting.POSITIVE, value); }
  public String positiveTipText() { return Setting.POSITIVE.tip; }

  public String getSensitivity() { return get(Setting.SENSITIVITY); }
  public void setSensitivity(String value) { set(Setting.SENSITIVITY, value); }
  public String sensitivityTipText() { return Setting.SENSITIVITY.tip; }

  public String getPopulation() { return get(Setting.POPULATION); }
  public void setPopulation(String value) { set(Setting.POPULATION, value); }
  public String populationTipText() { return Setting.POPULATION.tip; }

  public String getGenerations() { return get(Setting.GENERATIONS); }
  public void setGenerations(String value) { set(Setting.GENERATIONS, value); }
  public String generationsTipText() { return Setting.GENERATIONS.tip; }

  public String getTimeLimit() { return get(Setting.TIME_LIMIT); }
  public void setTimeLimit(String value) { set(Setting.TIME_LIMIT, value); }
  public String timeLimitTipText() { return Setting.TIME_LIMIT.tip; }

  public String getJobs() { return get(Setting.JOBS); }
  public void setJobs(String value) { set(Setting.JOBS, value); }
  public String jobsTipText() { return Setting.JOBS.tip; }

  public File getSettings() { return new File(get(Setting.SETTINGS)); }
  public void setSettings(File value) { set(Setting.SETTINGS, value); }
  public String settingsTipText() { return Setting.SETTINGS.tip; }

  public File getModel() { return new File(get(Setting.MODEL)); }
  public void setModel(File value) { set(Setting.MODEL, value); }
  public String modelTipText() { return Setting.MODEL.tip; }

  public String getFurther() { return get(Setting.FURTHER); }
  public void setFurther(String value) { set(Setting.FURTHER, value); }
  public String furtherTipText() { return Setting.FURTHER.tip; }

  public String getPython() { return get(Setting.PYTHON); }
  public void setPython(String value) { set(Setting.PYTHON, value); }
  public String pythonTipText() { return Setting.PYTHON.tip; }

  @Override public int getSeed() { return seed; }
  @Override public void setSeed(int value) { seed = value; }
  public String seedTipText() { return "The seed of the splits and of the search."; }

  public boolean getApplyThreshold() { return applyThreshold; }
  public void setApplyThreshold(boolean value) { applyThreshold = value; }

  public String applyThresholdTipText() {
    return "Make the label that OmniGA's tuned threshold chooses the most probable one, so that"
        + " Weka's evaluation counts it. The numbers are then no longer calibrated probabilities.";
  }
}
