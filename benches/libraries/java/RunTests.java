import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the JUnit 5 tests in a class folder, and writes a line for each to a file: its status, class, method and
 * exception, separated by tabs. With -Dalone=true, each test gets fresh copies of the tests' and the library's classes.
 */
public final class RunTests implements TestExecutionListener {
    private static final int TIME_LIMIT_SECONDS = 20;
    private static final int MAX_CAUSE_LENGTH = 300;

    private final Launcher launcher = LauncherFactory.openSession().getLauncher();
    private final Timer watchdog = new Timer(true);
    private final Map<TestIdentifier, TimerTask> deadlines = new ConcurrentHashMap<>();
    private final PrintStream results;

    private RunTests(PrintStream results) {
        this.results = results;
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        RunTests runner = new RunTests(new PrintStream(arguments[1], StandardCharsets.UTF_8));
        var all = request(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(arguments[0]))).get(0));
        if (Boolean.getBoolean("alone")) {
            runner.runEachAlone(runner.launcher.discover(all));
        } else {
            runner.launcher.execute(all, runner);
        }
        // A test may have left a thread running.
        System.exit(0);
    }

    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selector)
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .build();
    }

    private void runEachAlone(TestPlan plan) throws IOException, ClassNotFoundException {
        for (TestIdentifier test : plan.getDescendants(plan.getRoots().iterator().next())) {
            if (test.getSource().orElse(null) instanceof MethodSource method) {
                try (FreshClasses loader = new FreshClasses()) {
                    Thread.currentThread().setContextClassLoader(loader);
                    Class<?> copy = loader.loadClass(method.getClassName());
                    launcher.execute(request(DiscoverySelectors.selectMethod(copy, method.getMethodName())), this);
                }
            }
        }
    }

    /** Nothing can stop a thread that loops, so a test that outlasts the limit ends the whole run. */
    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            TimerTask deadline = new TimerTask() {
                @Override
                public void run() {
                    write(Status.FAILED, test, "still running after " + TIME_LIMIT_SECONDS + " s");
                    Runtime.getRuntime().halt(1);
                }
            };
            deadlines.put(test, deadline);
            watchdog.schedule(deadline, TIME_LIMIT_SECONDS * 1000L);
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest()) {
            deadlines.remove(test).cancel();
        }
        if (test.isTest() || result.getStatus() == Status.FAILED) {
            write(result.getStatus(), test, result.getThrowable().map(Throwable::toString).orElse(""));
        }
    }

    private void write(Status status, TestIdentifier test, String cause) {
        Object source = test.getSource().orElse(null);
        String place = source instanceof MethodSource method ? method.getClassName() + "\t" + method.getMethodName()
                : (source instanceof ClassSource type ? type.getClassName() : test.getDisplayName()) + "\t";
        String line = cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH)).replaceAll("\\R", " ");
        results.println(status + "\t" + place + "\t" + line);
    }

    /** Loads its own copy of each class on the class path, except for JUnit's. */
    private static final class FreshClasses extends URLClassLoader {
        FreshClasses() throws IOException {
            super(new URL[0], ClassLoader.getPlatformClassLoader());
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
                addURL(Path.of(entry).toUri().toURL());
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            boolean isShared = Stream.of("org.junit.", "org.opentest4j.", "org.apiguardian.").anyMatch(name::startsWith);
            return isShared ? RunTests.class.getClassLoader().loadClass(name) : super.findClass(name);
        }
    }
}
