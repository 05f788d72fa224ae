package omniga.client;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The child process that runs omniga_weka.cli.weka_server. It starts on first use, answers one call
 * at a time over its standard streams, and ends when its input closes, so whenever Weka does.
 */
public final class Python {
  private static final String PROTOCOL = "1";
  private static final String GREETING = "omniga-weka is ready";
  private static final String ADVICE =
      "Install omniga-weka, run `omniga weka-package -o OmniGA.zip` there and install that file"
          + " in Weka, or set OmniGA's python option to a Python that has omniga-weka.";
  private static final Map<String, Python> BY_PATH = new ConcurrentHashMap<>();

  private final String path;
  private final ReentrantLock turn = new ReentrantLock(true);
  private Process process;
  private Thread errorRelay;
  private volatile String lastError;
  private volatile boolean greeted;

  private Python(String path) {
    this.path = path;
  }

  /** An empty path stands for the Python that wrote this jar. */
  public static Python at(String path) {
    return BY_PATH.computeIfAbsent(path, Python::new);
  }

  /** The fields of the reply. An interrupt, as from the Explorer's Stop, ends the process. */
  public List<byte[]> call(Message request) throws Exception {
    List<byte[]> reply = null;
    turn.lockInterruptibly();
    try {
      if (process == null || !process.isAlive()) {
        start();
      }
      // A thread that waits on a pipe cannot be interrupted, so another one does the waiting.
      Process child = process;
      FutureTask<List<byte[]>> exchange = new FutureTask<>(() -> exchange(child, request));
      inBackground(exchange);
      reply = exchange.get();
    } catch (ExecutionException failure) {
      throw ended(failure.getCause());
    } finally {
      try {
        if (reply == null) {
          stop();
        }
      } finally {
        turn.unlock();
      }
    }
    String error = Message.text(reply.remove(0));
    if (!error.isEmpty()) {
      throw new Exception("OmniGA: " + error);
    }
    return reply;
  }

  private void start() throws IOException {
    ProcessBuilder builder = new ProcessBuilder();
    String program = path.isEmpty() ? asRecorded(builder.environment()) : path;
    builder.environment().put("PYTHONIOENCODING", "utf-8");
    // -P keeps the files of Weka's working folder from being imported.
    builder.command(program, "-P", "-m", "omniga_weka.cli.weka_server", PROTOCOL);
    try {
      process = builder.start();
    } catch (IOException failure) {
      throw new IOException("OmniGA needs Python. " + failure.getMessage() + ".\n" + ADVICE);
    }
    greeted = false;
    lastError = "";
    InputStream errors = process.getErrorStream();
    errorRelay = inBackground(() -> relay(errors));
  }

  /** From a desktop icon no virtual environment is active, so the jar remembers the user's. */
  private static String asRecorded(Map<String, String> environment) throws IOException {
    Properties recorded = new Properties();
    try (InputStream file = Python.class.getResourceAsStream("python.properties")) {
      if (file == null) {
        throw new IOException("OmniGA does not know where Python is.\n" + ADVICE);
      }
      recorded.load(file);
    }
    String program = (String) recorded.remove("python");
    for (String name : recorded.stringPropertyNames()) {
      String value = recorded.getProperty(name);
      environment.compute(name, (key, old) -> value.isEmpty() ? null : value);
    }
    return program;
  }

  @SuppressWarnings("deprecation") // readLine is right for ASCII.
  private List<byte[]> exchange(Process child, Message request) throws IOException {
    DataInputStream replies = new DataInputStream(child.getInputStream());
    while (!greeted) {
      String line = replies.readLine(); // A launcher script may print lines of its own first.
      if (line == null) {
        throw new IOException("no greeting");
      }
      greeted = line.endsWith(GREETING);
    }
    OutputStream requests = child.getOutputStream();
    requests.write(new Message().add(request).bytes());
    requests.flush();
    byte[] reply = new byte[replies.readInt()];
    replies.readFully(reply);
    return Message.split(reply);
  }

  private void relay(InputStream errors) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(errors, StandardCharsets.UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        lastError = line;
        System.err.println("OmniGA: " + line);
      }
    } catch (IOException closed) {
      // The process was stopped.
    }
  }

  private Exception ended(Throwable cause) throws InterruptedException {
    if (cause instanceof Error) {
      throw (Error) cause;
    }
    errorRelay.join(1000);
    return new IOException(
        greeted
            ? "OmniGA's Python process ended unexpectedly. Check that memory is free, and try"
                + " again. " + lastError
            : "OmniGA's Python side did not start. " + lastError + "\n" + ADVICE);
  }

  private void stop() throws InterruptedException {
    Process child = process;
    process = null;
    if (child == null) {
      return;
    }
    try {
      child.getOutputStream().close(); // It then tidies up and ends.
      child.waitFor(2, TimeUnit.SECONDS);
    } catch (IOException gone) {
      // It has ended already.
    } finally {
      child.destroyForcibly();
    }
  }

  private static Thread inBackground(Runnable work) {
    Thread thread = new Thread(work, "OmniGA");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
