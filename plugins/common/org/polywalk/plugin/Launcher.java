package org.polywalk.plugin;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Runs {@code polywalk generate} from its Maven artifact, for either plugin. */
final class Launcher {
    static final String VERSION = Launcher.class.getPackage().getImplementationVersion();

    private static final boolean IS_WINDOWS = File.separatorChar == '\\';

    private final List<String> arguments = new ArrayList<>(Collections.singleton("generate"));

    /** polywalk asks the build that has started it, and so runs the same installation once more. */
    Launcher(File toolHome, String tool, String windowsExtension, boolean isCheck) {
        arguments.add("--build-command=" + new File(toolHome, "bin/" + tool + (IS_WINDOWS ? windowsExtension : "")));
        if (isCheck) {
            arguments.add("--frozen");
        }
    }

    /** The classifier of this platform's artifact, as in protoc's. */
    static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "aarch_64");
        return system.replace("mac", "osx") + "-" + processor;
    }

    void passToBuild(String... buildArguments) {
        Arrays.stream(buildArguments).forEach(argument -> arguments.add("--build-arg=" + argument));
    }

    void add(List<String> more) {
        arguments.addAll(more);
    }

    /** Arguments from a command line, which are split at spaces. */
    void addWords(String words) {
        Arrays.stream(words.trim().split("\\s+")).filter(word -> !word.isEmpty()).forEach(arguments::add);
    }

    /** The archive is unpacked in the build's folder, since the system's temporary one may forbid programs. */
    int run(File archive, File buildFolder, File folder, Consumer<String> log) throws IOException, InterruptedException {
        Path unpacked = Files.createTempDirectory(Files.createDirectories(buildFolder.toPath()), "polywalk");
        try {
            unpack(archive, unpacked);
            File program = unpacked.resolve(IS_WINDOWS ? "bin/polywalk.exe" : "bin/polywalk").toFile();
            program.setExecutable(true);
            return run(program, folder, log);
        } finally {
            try (Stream<Path> files = Files.walk(unpacked)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
    }

    private int run(File program, File folder, Consumer<String> log) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(program.getPath()).directory(folder).redirectErrorStream(true);
        builder.command().addAll(arguments);
        File javaHome = new File(System.getProperty("java.home"));
        builder.environment().put("JAVA_HOME", javaHome.getName().equals("jre") ? javaHome.getParent() : javaHome.getPath());
        Process process = builder.start();
        // Only waiting can be interrupted, as it is when the user cancels a build, so another thread reads.
        Thread reader = new Thread(() -> copyLines(process.getInputStream(), log));
        reader.start();
        try {
            reader.join();
            return process.waitFor();
        } finally {
            process.destroy();
        }
    }

    private static void copyLines(InputStream output, Consumer<String> log) {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(output, StandardCharsets.UTF_8))) {
            lines.lines().forEach(log);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static void unpack(File archive, Path folder) throws IOException {
        try (ZipFile zip = new ZipFile(archive)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path file = folder.resolve(entry.getName()).normalize();
                if (!entry.isDirectory() && file.startsWith(folder)) {
                    Files.createDirectories(file.getParent());
                    Files.copy(zip.getInputStream(entry), file);
                }
            }
        }
    }

    static String failure(int exitCode) {
        return exitCode == 1
                ? "polywalk has found changes or suspected faults, which are listed above"
                : "polywalk has failed with exit code " + exitCode + ", for the reason above";
    }
}
