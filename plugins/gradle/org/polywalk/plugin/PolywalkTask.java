package org.polywalk.plugin;

import java.io.File;
import java.io.IOException;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.options.Option;

/** Runs polywalk. It has no outputs, so Gradle never takes it to be up to date. */
public abstract class PolywalkTask extends DefaultTask {
    @InputFiles
    public abstract ConfigurableFileCollection getArchive();

    @Internal
    public abstract Property<Boolean> getFrozen();

    @Internal
    public abstract ListProperty<String> getArguments();

    @Internal
    @Option(option = "args", description = "More arguments of polywalk generate, separated by spaces.")
    public abstract Property<String> getArgs();

    @Internal
    public abstract ListProperty<String> getBuildArguments();

    @Internal
    public abstract Property<File> getGradleHome();

    @Internal
    public abstract Property<File> getFolder();

    @TaskAction
    public void run() throws IOException, InterruptedException {
        Launcher launcher = new Launcher(getGradleHome().get(), "gradle", ".bat", getFrozen().get());
        getBuildArguments().get().forEach(launcher::passToBuild);
        launcher.add(getArguments().get());
        launcher.addWords(getArgs().getOrElse(""));
        int exitCode = launcher.run(getArchive().getSingleFile(), getTemporaryDir(), getFolder().get(), getLogger()::quiet);
        if (exitCode != 0) {
            throw new GradleException(Launcher.failure(exitCode));
        }
    }
}
