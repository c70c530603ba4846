# Writes the C file OUTPUT, which defines a hash of the file INPUT.
file(SHA256 ${INPUT} digest)
file(WRITE ${OUTPUT} "const char TiaPluginFingerprint[] = \"${digest}\";\n")
