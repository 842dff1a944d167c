import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;

/**
 * Replays the folder "inputs" under JaCoCo's agent, in the order in which Jazzer found them. Writes to "timeline"
 * the branches covered in the classes that "classes" lists, and when the last of them was found, in Unix milliseconds.
 */
public final class Timeline {
    private Timeline() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        List<String> classes = Files.readAllLines(Path.of("classes"));
        File[] inputs = new File("inputs").listFiles();
        Arrays.sort(inputs, Comparator.comparingLong(File::lastModified));
        Harness.fuzzerInitialize();
        int probes = -1;
        int covered = -1;
        for (File input : inputs) {
            Harness.fuzzerTestOneInput(Files.readAllBytes(input.toPath()));
            int fired = firedProbes();
            int now = fired == probes ? covered : branches(classes);
            if (now > covered) {
                Files.writeString(Path.of("timeline"), now + " " + input.lastModified());
            }
            probes = fired;
            covered = now;
        }
    }

    private static ExecFileLoader executionData() throws IOException {
        ExecFileLoader loader = new ExecFileLoader();
        loader.load(new ByteArrayInputStream(RT.getAgent().getExecutionData(false)));
        return loader;
    }

    private static int firedProbes() throws IOException {
        int count = 0;
        for (ExecutionData data : executionData().getExecutionDataStore().getContents()) {
            for (boolean hasFired : data.getProbes()) {
                count += hasFired ? 1 : 0;
            }
        }
        return count;
    }

    private static int branches(List<String> classes) throws IOException {
        CoverageBuilder coverage = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(executionData().getExecutionDataStore(), coverage);
        for (String name : classes) {
            try (InputStream bytes = ClassLoader.getSystemResourceAsStream(name + ".class")) {
                analyzer.analyzeClass(bytes, name);
            }
        }
        return coverage.getBundle("").getBranchCounter().getCoveredCount();
    }
}
