import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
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

/** The part of polywalk's Maven extension that writes what module.rs reads. */
public final class ModuleReporter implements MojoExecutionListener {
    /** The key in a project's context that says its compiler takes only some of the sources. */
    private static final String FILTERED = "polywalk.filtered";

    /** Before the tests are compiled, their dependencies have been resolved and all source folders added. */
    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        MavenProject project = event.getProject();
        String goal = event.getExecution().getArtifactId() + ":" + event.getExecution().getGoal();
        try {
            Description description = new Description(event);
            if (goal.equals(BuildTrimmer.COMPILER + ":compile") && description.hasSourceFilter()) {
                project.setContextValue(FILTERED, true);
            } else if (goal.equals(BuildTrimmer.COMPILER + ":testCompile")
                    && project.getContextValue(BuildTrimmer.WANTED) != null) {
                project.setContextValue(BuildTrimmer.WANTED, null);
                description.write(project.getContextValue(FILTERED) != null);
            }
        } catch (IOException | DependencyResolutionRequiredException | ExpressionEvaluationException cause) {
            throw new MojoExecutionException("polywalk cannot describe " + project.getFile(), cause);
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
            add("default-excludes", configuration == null || configuration.getChild("excludes") == null ? "true" : null);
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
