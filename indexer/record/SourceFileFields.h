// The encoding of a SourceFile, which records and stand-ins share.
#ifndef TIA_INDEXER_RECORD_SOURCEFILEFIELDS_H
#define TIA_INDEXER_RECORD_SOURCEFILEFIELDS_H

#include "indexer/record/Fields.h"
#include "indexer/record/Record.h"

namespace tia {

void fields(auto &Visit, Is<SourceFile> auto &F) { Visit(F.Path, F.Content); }

} // namespace tia

#endif
