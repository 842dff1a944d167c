import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.junit.experimental.ParallelComputer;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Ordering;

/** Runs the tests in a class folder, shuffled, and writes "passed failed skipped" to a file. -Dparallel=true runs all at once. */
public final class RunJUnit4 {
    private RunJUnit4() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        var order = Ordering.shuffledBy(new Random(Long.getLong("order.seed", 1)));
        var classes = testClasses(Path.of(args[0])).toArray(new Class<?>[0]);
        var errors = System.err;
        boolean parallel = Boolean.getBoolean("parallel");
        var request = Request.classes(new ParallelComputer(parallel, parallel), classes);
        var result = new JUnitCore().run(request.orderWith(order));

        for (var failure : result.getFailures()) {
            errors.println(failure.getTestHeader() + "\n" + failure.getTrimmedTrace());
        }
        long failedTests = result.getFailures().stream().filter(f -> f.getDescription().isTest()).count();
        long passed = Math.max(0, result.getRunCount() - failedTests - result.getAssumptionFailureCount());
        int skipped = result.getIgnoreCount() + result.getAssumptionFailureCount();
        Files.writeString(Path.of(args[1]), passed + " " + result.getFailureCount() + " " + skipped);
        // A test may have left a thread running.
        System.exit(0);
    }

    private static List<Class<?>> testClasses(Path folder) throws IOException, ClassNotFoundException {
        var classes = new ArrayList<Class<?>>();
        try (var files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String path = folder.relativize(file).toString();
                String name = path.replaceFirst("\\.class$", "").replace(File.separatorChar, '.');
                var found = Class.forName(name, false, RunJUnit4.class.getClassLoader());
                if (Arrays.stream(found.getDeclaredMethods()).anyMatch(m -> m.isAnnotationPresent(Test.class))) {
                    classes.add(found);
                }
            }
        }
        return classes;
    }
}
