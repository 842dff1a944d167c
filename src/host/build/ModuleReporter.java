import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A Maven extension that trims a build to what polywalk needs, and writes what module.rs reads. */
public final class ModuleReporter extends AbstractMavenLifecycleParticipant implements MojoExecutionListener {
    private static final String COMPILER = "maven-compiler-plugin";
    /** These judge or rewrite sources and compile nothing. One that rejects a test must not block the next run. */
    private static final List<String> CHECKERS = Arrays.asList(
            "checkstyle", "spotless", "apache-rat", "license", "pmd", "spotbugs", "findbugs", "formatter", "impsort",
            "fmt-maven", "javaformat", "prettier", "sortpom", "tidy", "editorconfig", "enforcer", "animal-sniffer",
            "forbiddenapis", "modernizer", "jacoco", "polywalk");

    // Maven makes an instance for each of the two roles, so what they share is static. Modules go by their POMs.
    private static final Set<File> WANTED = ConcurrentHashMap.newKeySet();
    private static final Set<File> WITH_SOURCE_FILTER = ConcurrentHashMap.newKeySet();

    @Override
    public void afterProjectsRead(MavenSession session) {
        Path folder = Paths.get(session.getUserProperties().getProperty("polywalk.folder"));
        boolean isAtRoot = realPath(new File(session.getExecutionRootDirectory())).equals(folder);
        Set<MavenProject> needed = new HashSet<>();
        for (MavenProject project : session.getProjects()) {
            if (isAtRoot || realPath(project.getBasedir()).startsWith(folder)) {
                WANTED.add(project.getFile());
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

    /** Before the tests are compiled, their dependencies have been resolved and all source folders added. */
    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        File pom = event.getProject().getFile();
        String goal = event.getExecution().getArtifactId() + ":" + event.getExecution().getGoal();
        try {
            Description description = new Description(event);
            if (goal.equals(COMPILER + ":compile") && description.hasSourceFilter()) {
                WITH_SOURCE_FILTER.add(pom);
            } else if (goal.equals(COMPILER + ":testCompile") && WANTED.remove(pom)) {
                description.write(WITH_SOURCE_FILTER.contains(pom));
            }
        } catch (IOException | DependencyResolutionRequiredException | ExpressionEvaluationException cause) {
            throw new MojoExecutionException("polywalk cannot describe " + pom, cause);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    /** What one execution of the compiler tells of its module. */
    private static final class Description {
        private final MavenSession session;
        private final MavenProject project;
        private final Xpp3Dom compiler;
        private final PluginParameterExpressionEvaluator evaluator;
        private final StringBuilder text = new StringBuilder();

        Description(MojoExecutionEvent event) {
            session = event.getSession();
            project = event.getProject();
            compiler = event.getExecution().getConfiguration();
            evaluator = new PluginParameterExpressionEvaluator(session, event.getExecution());
        }

        boolean hasSourceFilter() {
            return !items(compiler, "includes").isEmpty() || !items(compiler, "excludes").isEmpty();
        }

        void write(boolean hasSourceFilter)
                throws IOException, DependencyResolutionRequiredException, ExpressionEvaluationException {
            add("name", project.getArtifactId());
            addPath("folder", project.getBasedir().getPath());
            addPath("root", session.getExecutionRootDirectory());
            addPath("build-file", project.getFile().getPath());
            project.getCompileSourceRoots().forEach(folder -> addPath("sources", folder));
            add("source-filter", hasSourceFilter ? "true" : null);
            add("encoding", parameter("encoding"));
            for (String name : new String[] {"testRelease", "release", "testSource", "source"}) {
                add("release", parameter(name));
            }
            addClassPath();
            addTestFolders();
            addSurefire();
            Path answers = Paths.get(session.getUserProperties().getProperty("polywalk.answers"));
            Files.write(Files.createTempFile(answers, "module", ".txt"), text.toString().getBytes(StandardCharsets.UTF_8));
        }

        private void addClassPath() throws DependencyResolutionRequiredException, ExpressionEvaluationException {
            String classes = project.getBuild().getOutputDirectory();
            addPath("classes", classes);
            addPath("compiled-tests", parameter("outputDirectory"));
            for (String entry : project.getTestClasspathElements()) {
                if (!entry.equals(classes) && !entry.equals(project.getBuild().getTestOutputDirectory())) {
                    addPath("dependency", entry);
                }
            }
        }

        private void addTestFolders() {
            List<String> configured = items(compiler, "compileSourceRoots");
            for (String folder : configured.isEmpty() ? project.getTestCompileSourceRoots() : configured) {
                if (!resolve(folder).startsWith(resolve(project.getBuild().getDirectory()))) {
                    addPath("test-folder", folder);
                }
            }
        }

        private void addSurefire() {
            Plugin surefire = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
            if (surefire == null) {
                return;
            }
            add("surefire", surefire.getVersion());
            PluginExecution execution = surefire.getExecutionsAsMap().get("default-test");
            Xpp3Dom configuration = (Xpp3Dom) (execution == null ? surefire : execution).getConfiguration();
            // Another execution may run what this one doesn't.
            if (configuration == null || surefire.getExecutions().size() > 1) {
                return;
            }
            items(configuration, "includes").forEach(pattern -> add("test-pattern", pattern));
            for (String name : new String[] {"skip", "skipTests", "suiteXmlFiles"}) {
                Xpp3Dom setting = configuration.getChild(name);
                if (setting != null && (setting.getChildCount() > 0 || "true".equals(setting.getValue()))) {
                    add("skipped-by", "Surefire's <" + name + ">");
                }
            }
        }

        private String parameter(String name) throws ExpressionEvaluationException {
            Xpp3Dom setting = compiler.getChild(name);
            if (setting == null) {
                return null;
            }
            Object value = evaluator.evaluate(setting.getValue());
            value = value != null ? value : evaluator.evaluate(setting.getAttribute("default-value"));
            return value == null ? null : value.toString();
        }

        private static List<String> items(Xpp3Dom configuration, String name) {
            List<String> items = new ArrayList<>();
            Xpp3Dom list = configuration.getChild(name);
            for (Xpp3Dom item : list == null ? new Xpp3Dom[0] : list.getChildren()) {
                if (item.getValue() != null) {
                    items.add(item.getValue());
                }
            }
            return items;
        }

        private Path resolve(String path) {
            return project.getBasedir().toPath().resolve(path).normalize();
        }

        private void addPath(String key, String path) {
            add(key, path == null ? null : resolve(path).toString());
        }

        private void add(String key, String value) {
            if (value != null && !value.isEmpty()) {
                text.append(key).append('\t').append(value).append('\n');
            }
        }
    }
}
