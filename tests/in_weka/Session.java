import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.swing.DefaultListModel;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.CheckClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.meta.FilteredClassifier;
import weka.classifiers.trees.J48;
import weka.core.*;
import weka.core.converters.ConverterUtils.DataSource;
import weka.experiment.*;
import weka.filters.unsupervised.attribute.Remove;

/** Uses the installed package as a program would, and prints what it sees under "## name". */
public class Session {
  static final String OMNIGA = "weka.classifiers.meta.OmniGA";
  static String quick;
  static Instances data;

  public static void main(String[] arguments) throws Exception {
    WekaPackageManager.loadPackages(false, false, false);
    quick = arguments[0];
    data = DataSource.read("train.arff");
    data.setClassIndex(1);
    Classifier saved = (Classifier) SerializationHelper.read("saved.model");

    show("saved", () -> probabilities(saved));
    show("first child", Session::children);
    show("labels", () -> rows().mapToObj(at -> label(saved, at)).collect(Collectors.joining("\n")));
    show("loaded", () -> probabilities(built("-model trained.omniga")));
    show("loaded text", () -> built("-model trained.omniga"));
    show("thresholded", () -> probabilities(built("-model trained.omniga -apply-threshold")));
    show("threads", () -> oneByOneInThreads(saved));
    show("filtered", Session::filtered);
    show("experiment", Session::experiment);
    show("check", Session::check);
    show("options", Session::options);
    show("synopses", () -> Collections.list(omniga("").listOptions()).stream()
        .map(Option::synopsis).collect(Collectors.joining("\n")));
    show("further", () -> built(quick + " -further drop=site"));
    for (String wrong : List.of("-population many", "-further colour=red", "-positive nobody",
        "-model train.arff", "-protocol best", "-python no-such-python", "-python bare/bin/python")) {
      show(wrong, () -> built(wrong));
    }
    show("one row", Session::oneRow);
    show("same child", Session::children);
    show("stopped", Session::stopped);
    show("killed", Session::killed);
    show("restarted", () -> probabilities(saved));
    show("last processes", () -> ids(ProcessHandle.current().descendants()));
    System.out.flush();
    Runtime.getRuntime().halt(0); // As in a crash, nothing of ours gets to run.
  }

  static void show(String name, Callable<Object> scenario) {
    System.out.println("\n## " + name);
    try {
      System.out.println(scenario.call());
    } catch (Exception error) {
      System.out.println("Failed: " + error.getMessage());
    }
  }

  static AbstractClassifier omniga(String options) throws Exception {
    return (AbstractClassifier) AbstractClassifier.forName(OMNIGA, Utils.splitOptions(options));
  }

  static Classifier built(String options) throws Exception {
    Classifier model = AbstractClassifier.makeCopy(omniga(options));
    model.buildClassifier(data);
    return model;
  }

  static IntStream rows() {
    return IntStream.range(0, data.size());
  }

  static String probabilities(Classifier model) throws Exception {
    return Arrays.deepToString(((BatchPredictor) model).distributionsForInstances(data));
  }

  static String label(Classifier model, int row) {
    try {
      return data.classAttribute().value((int) model.classifyInstance(data.get(row)));
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }

  static String oneByOneInThreads(Classifier model) throws Exception {
    var threads = java.util.concurrent.Executors.newFixedThreadPool(4);
    List<Callable<double[]>> calls = data.stream().limit(12)
        .<Callable<double[]>>map(row -> () -> model.distributionForInstance(row)).toList();
    var answers = threads.invokeAll(calls);
    double[][] scores = new double[calls.size()][];
    for (int at = 0; at < scores.length; at++) {
      scores[at] = answers.get(at).get();
    }
    return Arrays.deepToString(scores);
  }

  static String filtered() throws Exception {
    Remove remove = new Remove();
    remove.setAttributeIndices("last");
    FilteredClassifier wrapper = new FilteredClassifier();
    wrapper.setFilter(remove);
    wrapper.setClassifier(omniga(quick));
    wrapper.buildClassifier(data);
    return probabilities(wrapper) + "\n" + wrapper.getClassifier();
  }

  static String experiment() throws Exception {
    CrossValidationResultProducer folds = new CrossValidationResultProducer();
    folds.setNumFolds(2);
    folds.setSplitEvaluator(new ClassifierSplitEvaluator());
    CSVResultListener results = new CSVResultListener();
    results.setOutputFile(new File("experiment.csv"));
    DefaultListModel<File> files = new DefaultListModel<>();
    files.addElement(new File("three.arff"));
    Experiment experiment = new Experiment();
    experiment.setResultProducer(folds);
    experiment.setResultListener(results);
    experiment.setDatasets(files);
    experiment.setRunUpper(1);
    experiment.setUsePropertyIterator(true);
    experiment.setPropertyPath(new PropertyNode[] {
      property(folds.getSplitEvaluator(), "splitEvaluator", folds.getClass()),
      property(new J48(), "classifier", ClassifierSplitEvaluator.class)});
    experiment.setPropertyArray(new Classifier[] {omniga(quick), new J48()});
    experiment.initialize();
    while (experiment.hasMoreIterations()) {
      experiment.nextIteration();
    }
    experiment.postProcess();
    return "done";
  }

  static PropertyNode property(Object value, String name, Class<?> owner) throws Exception {
    return new PropertyNode(value, new java.beans.PropertyDescriptor(name, owner), owner);
  }

  static String check() throws Exception {
    CheckClassifier check = new CheckClassifier();
    check.setClassifier(omniga(quick));
    check.doTests();
    return "";
  }

  static String oneRow() throws Exception {
    Classifier model = omniga(quick);
    model.buildClassifier(new Instances(data, 1, 1));
    return label(model, 0) + "\n" + model;
  }

  static String options() throws Exception {
    String all = "-protocol readable -terms 5 -metric mcc -positive \"a b\" -sensitivity 0.9"
        + " -population 3 -generations 1 -time-limit 9 -jobs -1 -settings s.toml -model m.omniga"
        + " -further keep=zip -python py -S 7 -apply-threshold";
    CheckOptionHandler options = new CheckOptionHandler();
    options.setSilent(true);
    options.setOptionHandler(omniga(""));
    options.setUserOptions(Utils.splitOptions(all));
    options.doTests();
    CheckGOE editor = new CheckGOE();
    editor.setSilent(true);
    editor.setObject(omniga(""));
    editor.doTests();
    return options.getSuccess() + " " + editor.getSuccess() + "\n"
        + Utils.joinOptions(omniga(all).getOptions());
  }

  /** Starts a search that would take hours, and gives its thread and the way it ended. */
  static Thread longSearch(CompletableFuture<Object> outcome) throws Exception {
    Thread thread = new Thread(() -> {
      try {
        outcome.complete(built("-population 50 -generations 100000 -jobs 1"));
      } catch (Exception error) {
        outcome.complete(error);
      }
    });
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
      Thread.sleep(10);
    }
    Thread.sleep(200);
    return thread;
  }

  static String stopped() throws Exception {
    CompletableFuture<Object> outcome = new CompletableFuture<>();
    longSearch(outcome).interrupt();
    return outcome.get() + " [" + children() + "]";
  }

  static Object killed() throws Exception {
    oneRow(); // Starts another child.
    CompletableFuture<Object> outcome = new CompletableFuture<>();
    longSearch(outcome);
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    return outcome.get();
  }

  static String children() {
    return ids(ProcessHandle.current().children());
  }

  static String ids(java.util.stream.Stream<ProcessHandle> processes) {
    return processes.map(each -> "" + each.pid()).collect(Collectors.joining(" "));
  }
}
