<configuration>
  <!-- No appender: the tests provoke failures on purpose, and read the log where it matters. -->
  <root level="WARN"/>
</configuration>
