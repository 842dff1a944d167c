<!-- Maven 3.8 finds annotated components only in class files of older Java releases. -->
<component-set>
  <components>
    <component>
      <role>org.apache.maven.AbstractMavenLifecycleParticipant</role>
      <role-hint>polywalk</role-hint>
      <implementation>BuildTrimmer</implementation>
    </component>
    <component>
      <role>org.apache.maven.execution.MojoExecutionListener</role>
      <role-hint>polywalk</role-hint>
      <implementation>ModuleReporter</implementation>
    </component>
  </components>
</component-set>
