# Writes the C file OUTPUT, which defines a hash of the files INPUTS.
foreach(input IN LISTS INPUTS)
  file(SHA256 ${input} digest)
  string(APPEND digests ${digest})
endforeach()
file(WRITE ${OUTPUT} "const char TiaPluginFingerprint[] = \"${digests}\";\n")
