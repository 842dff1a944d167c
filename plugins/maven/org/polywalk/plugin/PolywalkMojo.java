package org.polywalk.plugin;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** The goals generate and check. Maven sets the fields, as META-INF/maven/plugin.xml tells it to. */
public final class PolywalkMojo extends AbstractMojo {
    private List<String> arguments = new ArrayList<>();
    private String args = "";
    private boolean skip;
    private MavenSession session;
    private MavenProject project;
    private MojoExecution execution;
    private RepositorySystem repositorySystem;

    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        // From the command line one run serves all modules. Bound to a phase, it serves each in its turn.
        boolean isForAll = execution.getSource() == MojoExecution.Source.CLI;
        if (skip || (!isForAll && project.getPackaging().equals("pom"))) {
            return;
        }
        File mavenHome = new File(System.getProperty("maven.home"));
        Launcher launcher = new Launcher(mavenHome, "mvn", ".cmd", execution.getGoal().equals("check"));
        passOn(session.getRequest(), launcher);
        launcher.add(arguments);
        launcher.addWords(args);
        if (isForAll && !session.getRequest().getSelectedProjects().isEmpty()) {
            session.getProjects().forEach(selected -> launcher.add(selected.getCompileSourceRoots()));
        }
        File folder = isForAll ? new File(session.getExecutionRootDirectory()) : project.getBasedir();
        try {
            int exitCode = launcher.run(archive(), new File(project.getBuild().getDirectory()), folder, this::log);
            if (exitCode != 0) {
                throw new MojoFailureException(Launcher.failure(exitCode));
            }
        } catch (IOException | InterruptedException | ArtifactResolutionException cause) {
            throw new MojoExecutionException("cannot run polywalk for " + Launcher.platform(), cause);
        }
    }

    private static void passOn(MavenExecutionRequest request, Launcher launcher) {
        if (request.isOffline()) {
            launcher.passToBuild("--offline");
        }
        passFile("--settings", request.getUserSettingsFile(), launcher);
        passFile("--global-settings", request.getGlobalSettingsFile(), launcher);
        passFile("--toolchains", request.getUserToolchainsFile(), launcher);
        request.getActiveProfiles().forEach(profile -> launcher.passToBuild("-P" + profile));
        request.getInactiveProfiles().forEach(profile -> launcher.passToBuild("-P-" + profile));
        request.getUserProperties().forEach((name, value) -> launcher.passToBuild("-D" + name + "=" + value));
    }

    private static void passFile(String option, File file, Launcher launcher) {
        if (file != null && file.isFile()) {
            launcher.passToBuild(option, file.getAbsolutePath());
        }
    }

    private File archive() throws ArtifactResolutionException {
        DefaultArtifact artifact = new DefaultArtifact("org.polywalk", "polywalk", Launcher.platform(), "zip", Launcher.VERSION);
        ArtifactRequest request = new ArtifactRequest(artifact, project.getRemotePluginRepositories(), null);
        return repositorySystem.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
    }

    private void log(String line) {
        if (line.startsWith("warning: ") || line.startsWith("error: ")) {
            getLog().warn(line);
        } else {
            getLog().info(line);
        }
    }
}
