//===- nu-lsp-server.cpp - Nu's files in an editor ------------------------===//

#include "ScheduleServer.h"

#include "Nu/Pipelines/Pipelines.h"
#include "Nu/Transforms/TransformOps/NuTransformOps.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/CommandLine.h"

int main(int argc, char **argv) {
  if (argc == 2 && llvm::StringRef(argv[1]) == "--schedules")
    return mlir::failed(mlir::nu::serveSchedules());
  llvm::cl::extrahelp help(
      "\nWith --schedules alone, it serves schedule files.\n");
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::nu::registerNuDialects(registry);
  mlir::nu::registerTransformDialectExtension(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
