package org.polywalk.plugin;

import java.util.ArrayList;
import java.util.List;
import org.gradle.StartParameter;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.provider.ListProperty;

/** Adds the tasks polywalkGenerate and polywalkCheck. They serve the project and all below it. */
public final class PolywalkPlugin implements Plugin<Project> {
    /** The block {@code polywalk} of a build script. */
    public interface Settings {
        /** Those of {@code polywalk generate}, such as {@code --gaps}. */
        ListProperty<String> getArguments();
    }

    @Override
    public void apply(Project project) {
        Settings settings = project.getExtensions().create("polywalk", Settings.class);
        register(project, settings, "polywalkGenerate", "Writes tests, and keeps those of earlier runs.", false);
        register(project, settings, "polywalkCheck", "Fails if a recorded result has changed, or a test would be added.", true);
    }

    private static void register(Project project, Settings settings, String name, String description, boolean isCheck) {
        project.getTasks().register(name, PolywalkTask.class, task -> {
            Dependency archive = project.getDependencies()
                    .create("org.polywalk:polywalk:" + Launcher.VERSION + ":" + Launcher.platform() + "@zip");
            task.setGroup("verification");
            task.setDescription(description);
            task.getArchive().from(project.getConfigurations().detachedConfiguration(archive));
            task.getFrozen().set(isCheck);
            task.getArguments().set(settings.getArguments());
            task.getBuildArguments().set(argumentsOf(project.getGradle().getStartParameter()));
            task.getGradleHome().set(project.getGradle().getGradleHomeDir());
            task.getFolder().set(project.getProjectDir());
        });
    }

    private static List<String> argumentsOf(StartParameter start) {
        List<String> arguments = new ArrayList<>();
        arguments.add("--gradle-user-home=" + start.getGradleUserHomeDir());
        if (start.isOffline()) {
            arguments.add("--offline");
        }
        start.getInitScripts().forEach(script -> arguments.add("--init-script=" + script.getAbsolutePath()));
        start.getProjectProperties().forEach((name, value) -> arguments.add("-P" + name + "=" + value));
        return arguments;
    }
}
