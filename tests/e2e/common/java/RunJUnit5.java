import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the tests in a class folder, shuffled, and writes "passed failed skipped" to a file. */
public final class RunJUnit5 {
    private RunJUnit5() {}

    public static void main(String[] args) throws IOException {
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(args[0]))))
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .configurationParameter("junit.jupiter.testclass.order.default",
                        "org.junit.jupiter.api.ClassOrderer$Random")
                .configurationParameter("junit.jupiter.testmethod.order.default",
                        "org.junit.jupiter.api.MethodOrderer$Random")
                .configurationParameter("junit.jupiter.execution.order.random.seed",
                        System.getProperty("order.seed", "1"))
                .build();
        var errors = new PrintWriter(System.err, true);
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request, listener);

        var summary = listener.getSummary();
        summary.printFailuresTo(errors, 10);
        errors.flush();
        long skipped = summary.getTestsSkippedCount() + summary.getTestsAbortedCount();
        Files.writeString(Path.of(args[1]),
                summary.getTestsSucceededCount() + " " + summary.getTotalFailureCount() + " " + skipped);
        // A test may have left a thread running.
        System.exit(0);
    }
}
