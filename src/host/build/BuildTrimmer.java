import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The part of polywalk's Maven extension that trims a build to what polywalk needs. */
public final class BuildTrimmer extends AbstractMavenLifecycleParticipant {
    /** The key in a project's context that says it is to be described. */
    static final String WANTED = "polywalk.wanted";
    static final String COMPILER = "maven-compiler-plugin";
    /** These judge or rewrite sources and compile nothing. One that rejects a test must not block the next run. */
    private static final List<String> CHECKERS = Arrays.asList(
            "checkstyle", "spotless", "apache-rat", "license", "pmd", "spotbugs", "findbugs", "formatter", "impsort",
            "fmt-maven", "javaformat", "prettier", "sortpom", "tidy", "editorconfig", "enforcer", "animal-sniffer",
            "forbiddenapis", "modernizer", "jacoco", "polywalk");

    @Override
    public void afterProjectsRead(MavenSession session) {
        Path folder = Paths.get(session.getUserProperties().getProperty("polywalk.folder"));
        boolean isAtRoot = realPath(new File(session.getExecutionRootDirectory())).equals(folder);
        Set<MavenProject> needed = new HashSet<>();
        for (MavenProject project : session.getProjects()) {
            if (isAtRoot || realPath(project.getBasedir()).startsWith(folder)) {
                project.setContextValue(WANTED, true);
                needed.add(project);
                needed.addAll(session.getProjectDependencyGraph().getUpstreamProjects(project, true));
            }
        }
        // A session must have a project, and the root has least to compile.
        needed.add(session.getTopLevelProject());
        List<MavenProject> projects = new ArrayList<>(session.getProjects());
        projects.retainAll(needed);
        session.setProjects(projects);
        boolean needsTests = "true".equals(session.getUserProperties().getProperty("polywalk.needsTests"));
        projects.forEach(project -> trim(project, needsTests));
    }

    private static Path realPath(File folder) {
        try {
            return folder.toPath().toRealPath();
        } catch (IOException gone) {
            return folder.toPath();
        }
    }

    private static void trim(MavenProject project, boolean needsTests) {
        // With a folder and an execution of their own, these classes don't disturb those of the usual build.
        project.getBuild().setTestOutputDirectory(new File(project.getBuild().getDirectory(), "polywalk-test-classes").getPath());
        for (Plugin plugin : project.getBuildPlugins()) {
            if (CHECKERS.stream().anyMatch(plugin.getArtifactId()::contains)) {
                plugin.setExecutions(new ArrayList<>());
            }
            for (PluginExecution execution : plugin.getExecutions()) {
                if (plugin.getArtifactId().equals(COMPILER) && execution.getGoals().contains("testCompile")) {
                    compileOnlyOwnTests(execution, needsTests);
                }
            }
        }
    }

    /** polywalk's tests of a method that is gone don't compile, until polywalk has removed them. */
    private static void compileOnlyOwnTests(PluginExecution execution, boolean needsTests) {
        Xpp3Dom given = (Xpp3Dom) execution.getConfiguration();
        Xpp3Dom configuration = given == null ? new Xpp3Dom("configuration") : new Xpp3Dom(given);
        Xpp3Dom ours = new Xpp3Dom("testExclude");
        ours.setValue("**/*PolywalkTest.java");
        child(configuration, "testExcludes").addChild(ours);
        child(configuration, "failOnError").setValue(String.valueOf(needsTests));
        execution.setConfiguration(configuration);
        execution.setId("polywalk-" + execution.getId());
    }

    private static Xpp3Dom child(Xpp3Dom parent, String name) {
        if (parent.getChild(name) == null) {
            parent.addChild(new Xpp3Dom(name));
        }
        return parent.getChild(name);
    }
}
