<?xml version="1.0" encoding="UTF-8"?>
<plugin>
  <name>polywalk</name>
  <description>Writes JUnit tests that reach the hard branches of numeric Java code.</description>
  <groupId>org.polywalk</groupId>
  <artifactId>polywalk-maven-plugin</artifactId>
  <version>@VERSION@</version>
  <goalPrefix>polywalk</goalPrefix>
  <inheritedByDefault>true</inheritedByDefault>
  <mojos>
    <mojo>
      <goal>generate</goal>
      <description>Writes tests, and keeps those of earlier runs.</description>
      <implementation>org.polywalk.plugin.PolywalkMojo</implementation>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <requiresProject>true</requiresProject>
      <aggregator>true</aggregator>
      <parameters>
        <parameter><name>arguments</name><type>java.util.List</type><editable>true</editable>
          <description>Arguments of polywalk generate, such as --gaps.</description></parameter>
        <parameter><name>args</name><type>java.lang.String</type><editable>true</editable>
          <description>More of them, separated by spaces.</description></parameter>
        <parameter><name>skip</name><type>boolean</type><editable>true</editable>
          <description>Whether to do nothing.</description></parameter>
        <parameter><name>session</name><type>org.apache.maven.execution.MavenSession</type><editable>false</editable></parameter>
        <parameter><name>project</name><type>org.apache.maven.project.MavenProject</type><editable>false</editable></parameter>
        <parameter><name>execution</name><type>org.apache.maven.plugin.MojoExecution</type><editable>false</editable></parameter>
      </parameters>
      <configuration>
        <args>${polywalk.args}</args>
        <skip default-value="false">${polywalk.skip}</skip>
        <session default-value="${session}"/>
        <project default-value="${project}"/>
        <execution default-value="${mojoExecution}"/>
      </configuration>
      <requirements>
        <requirement><role>org.eclipse.aether.RepositorySystem</role><field-name>repositorySystem</field-name></requirement>
      </requirements>
    </mojo>
    <mojo>
      <goal>check</goal>
      <description>Fails if a recorded result has changed, or a test would be added.</description>
      <phase>verify</phase>
      <implementation>org.polywalk.plugin.PolywalkMojo</implementation>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <requiresProject>true</requiresProject>
      <aggregator>true</aggregator>
      <parameters>
        <parameter><name>arguments</name><type>java.util.List</type><editable>true</editable>
          <description>Arguments of polywalk generate, such as --gaps.</description></parameter>
        <parameter><name>args</name><type>java.lang.String</type><editable>true</editable>
          <description>More of them, separated by spaces.</description></parameter>
        <parameter><name>skip</name><type>boolean</type><editable>true</editable>
          <description>Whether to do nothing.</description></parameter>
        <parameter><name>session</name><type>org.apache.maven.execution.MavenSession</type><editable>false</editable></parameter>
        <parameter><name>project</name><type>org.apache.maven.project.MavenProject</type><editable>false</editable></parameter>
        <parameter><name>execution</name><type>org.apache.maven.plugin.MojoExecution</type><editable>false</editable></parameter>
      </parameters>
      <configuration>
        <args>${polywalk.args}</args>
        <skip default-value="false">${polywalk.skip}</skip>
        <session default-value="${session}"/>
        <project default-value="${project}"/>
        <execution default-value="${mojoExecution}"/>
      </configuration>
      <requirements>
        <requirement><role>org.eclipse.aether.RepositorySystem</role><field-name>repositorySystem</field-name></requirement>
      </requirements>
    </mojo>
  </mojos>
</plugin>
