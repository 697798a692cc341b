//===- PragmaHandler.cpp - `#pragma nu` becomes syntax that clang parses --===//

#include "Nu/Frontend/Clang/Pragmas.h"

#include "Carrier.h"
#include "Messages.h"
#include "ParsePragma.h"

#include "Nu/Dialect/Directives.h"

#include "clang/Lex/Lexer.h"

namespace clang::nu {

namespace {
/// Makes up tokens that all stand at one place in the source.
class TokenWriter {
public:
  TokenWriter(Preprocessor &preprocessor, SourceLocation loc)
      : loc(loc), preprocessor(preprocessor) {}

  void write(std::initializer_list<tok::TokenKind> kinds) {
    for (tok::TokenKind kind : kinds) {
      Token &token = add(kind);
      if (const char *keyword = tok::getKeywordSpelling(kind))
        token.setIdentifierInfo(preprocessor.getIdentifierInfo(keyword));
    }
  }
  void writeIdentifier(StringRef name) {
    add(tok::identifier)
        .setIdentifierInfo(preprocessor.getIdentifierInfo(name));
  }
  void writeLiteral(tok::TokenKind kind, StringRef spelling) {
    preprocessor.CreateString(spelling, add(kind), loc, loc);
  }
  void writeString(StringRef text) {
    writeLiteral(tok::string_literal, '"' + Lexer::Stringify(text) + '"');
  }
  void writePragma(StringRef text) {
    writeIdentifier("_Pragma");
    write({tok::l_paren});
    writeString(text);
    write({tok::r_paren});
  }

  /// Makes the tokens the next that the preprocessor reads.
  void enter(bool expandsMacros) {
    auto copy = std::make_unique<Token[]>(tokens.size());
    llvm::copy(tokens, copy.get());
    preprocessor.EnterTokenStream(std::move(copy), tokens.size(),
                                  !expandsMacros, /*IsReinject=*/false);
  }

  SourceLocation loc;
  SmallVector<Token> tokens;

private:
  Token &add(tok::TokenKind kind) {
    Token &token = tokens.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(loc);
    return token;
  }

  Preprocessor &preprocessor;
};
} // namespace

/// Expands macros, except those that have the name of a directive and stand
/// where one does.
static SmallVector<Token> readLine(Preprocessor &preprocessor) {
  SmallVector<Token> line;
  int depth = 0;
  do {
    Token &token = line.emplace_back();
    preprocessor.LexUnexpandedToken(token);
    if (token.is(tok::identifier) && (depth > 0 || !namesDirective(token))) {
      TokenWriter again(preprocessor, token.getLocation());
      again.tokens.push_back(token);
      again.enter(/*expandsMacros=*/true);
      preprocessor.Lex(token);
    }
    depth += token.is(tok::l_paren) - token.is(tok::r_paren);
  } while (!line.back().isOneOf(tok::eod, tok::eof));
  line.back().setKind(tok::eod);
  return line;
}

/// Under `-E`, hands the line with its macros expanded to the handler that
/// prints unknown pragmas.
static void reprint(Preprocessor &preprocessor, PragmaHandler &handler,
                    SourceLocation loc, ArrayRef<Token> line) {
  std::string text = "nu";
  auto isDelimiter = [](const Token &token) {
    return token.isOneOf(tok::l_paren, tok::r_paren, tok::comma);
  };
  for (const Token &token : line.drop_back()) {
    // Tokens from macros must not run into their neighbours.
    if (&token == line.begin() || token.hasLeadingSpace() ||
        !(isDelimiter(token) || isDelimiter((&token)[-1])))
      text += ' ';
    text += preprocessor.getSpelling(token);
  }
  TokenWriter writer(preprocessor, loc);
  writer.writePragma(text);
  writer.write({tok::semi});
  writer.enter(/*expandsMacros=*/true);
  preprocessor.RemovePragmaHandler(&handler);
  Token semicolon;
  preprocessor.Lex(semicolon);
  preprocessor.AddPragmaHandler(&handler);
}

static void writeCarrier(TokenWriter &writer,
                         const WrittenDirective &directive) {
  auto writeVoidCast = [&] {
    writer.write({tok::l_paren, tok::kw_void, tok::r_paren});
  };
  writer.loc = directive.loc;
  writer.write({tok::kw_switch, tok::l_paren});
  writeVoidCast();
  writer.writeString(carrierPrefix.str() + llvm::join(directive.words, " "));
  for (ArrayRef<Token> expression : directive.expressions) {
    writer.write({tok::comma});
    writeVoidCast();
    // These make a value of the expression, of a type that a call can pass.
    if (directive.words.front() != "assume")
      writer.write({tok::plus});
    else if (directive.words.size() == 1)
      writer.write({tok::exclaim, tok::exclaim});
    else
      writer.write({tok::amp, tok::star});
    writer.write({tok::l_paren});
    llvm::append_range(writer.tokens, expression);
    writer.write({tok::r_paren});
  }
  writer.write({tok::comma});
  writer.writeLiteral(tok::numeric_constant, "0");
  writer.write({tok::r_paren, tok::kw_default, tok::colon});
}

static void writeInlineAnnotation(Preprocessor &preprocessor,
                                  TokenWriter &writer,
                                  const WrittenDirective &directive) {
  // The brackets get a place of their own, at which `-pedantic` is silent.
  SourceLocation written = directive.loc;
  Token place;
  place.startToken();
  preprocessor.CreateString("[[", place, written, written);
  writer.loc = place.getLocation();
  DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
  diagnostics.pushMappings(writer.loc);
  diagnostics.setSeverityForAll(diag::Flavor::WarningOrError,
                                diag::Severity::Ignored, writer.loc);
  diagnostics.popMappings(writer.loc.getLocWithOffset(1));
  writer.write({tok::l_square, tok::l_square});

  writer.loc = written;
  writer.writeIdentifier("clang");
  writer.write({tok::coloncolon});
  writer.writeIdentifier("annotate");
  writer.write({tok::l_paren});
  writer.writeString(carrierPrefix.str() + llvm::join(directive.words, " "));
  writer.write({tok::r_paren, tok::r_square, tok::r_square});
}

using Place = mlir::nu::KernelDirectiveInfo::Place;

static bool hasPlace(Place place, const WrittenDirective &directive) {
  if (mlir::nu::changesLayout(directive.words.front()))
    return place == Place::Declaration && directive.words.size() > 1;
  const auto *info = mlir::nu::findKernelDirective(directive.words.front());
  return info && info->place == place;
}

static bool isCondition(const WrittenDirective &directive) {
  return directive.words.size() == 1 && directive.words.front() == "assume";
}

/// Passes on `extern "C"` and `template <...>`, which no attribute may precede.
static void skipPreamble(Preprocessor &preprocessor, TokenWriter &writer,
                         Token &next) {
  auto pass = [&] {
    writer.tokens.push_back(next);
    preprocessor.Lex(next);
  };
  if (next.is(tok::kw_extern))
    pass();
  if (next.is(tok::string_literal))
    pass();
  if (!next.is(tok::kw_template))
    return;
  pass();
  int angles = 0, brackets = 0;
  do {
    brackets += next.is(tok::l_paren) - next.is(tok::r_paren);
    if (brackets == 0)
      angles += next.is(tok::less) - next.is(tok::greater) -
                2 * next.is(tok::greatergreater);
    pass();
  } while (angles > 0 && !next.is(tok::eof));
}

static void writeAnnotation(TokenWriter &writer,
                            const WrittenDirective &directive) {
  writer.loc = directive.loc;
  writer.writeIdentifier("__attribute__");
  writer.tokens.back().setKind(tok::kw___attribute);
  writer.write({tok::l_paren, tok::l_paren});
  writer.writeIdentifier("annotate");
  writer.write({tok::l_paren});
  writer.writeString(carrierPrefix.str() + llvm::join(directive.words, " "));
  writer.write({tok::r_paren, tok::r_paren, tok::r_paren});
}

/// The same as `writeDirectives`, for those that stand before no loop. Returns
/// false if they are others, or cannot stand here.
static bool writeKernelDirectives(Preprocessor &preprocessor,
                                  TokenWriter &writer,
                                  ArrayRef<WrittenDirective> directives,
                                  Token &next) {
  bool isAtEnd = next.isOneOf(tok::r_brace, tok::eof);
  if (!isAtEnd &&
      llvm::all_of(directives, std::bind_front(hasPlace, Place::Declaration))) {
    skipPreamble(preprocessor, writer, next);
    for (const WrittenDirective &directive : directives)
      writeAnnotation(writer, directive);
    return true;
  }
  const WrittenDirective &last = directives.back();
  bool isAlone = hasPlace(Place::Alone, last) || isCondition(last);
  if (!llvm::all_of(directives.drop_back(), isCondition) ||
      !(isAlone || (hasPlace(Place::Statement, last) && !isAtEnd)))
    return false;
  for (const WrittenDirective &directive : directives)
    writeCarrier(writer, directive);
  if (isAlone)
    writer.write({tok::semi});
  return true;
}

/// Writes what stands for `directives`, ahead of the token `next`.
static void writeDirectives(Preprocessor &preprocessor, TokenWriter &writer,
                            ArrayRef<WrittenDirective> directives,
                            Token &next) {
  const WrittenDirective &last = directives.back();
  // Each of the others may be the start of another pragma.
  bool mayBeLoop = next.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do) ||
                   next.isAnnotation() || next.is(tok::l_square) ||
                   (next.is(tok::kw_switch) && next.getLength() == 0);
  const auto *ofKernels =
      llvm::find_if(directives, [](const WrittenDirective &directive) {
        return mlir::nu::findKernelDirective(directive.words.front());
      });
  bool isOfKernels = ofKernels != directives.end();
  if ((isOfKernels || !mayBeLoop) &&
      writeKernelDirectives(preprocessor, writer, directives, next))
    return;
  if (isOfKernels) {
    (void)emitError(preprocessor.getDiagnostics(), ofKernels->loc,
                    directives.size() == 1
                        ? describeMisplaced(last.words.front())
                        : "'" + ofKernels->words.front() +
                              "' needs a line of its own");
  } else if (mayBeLoop ||
             (next.is(tok::kw_if) && last.words.front() == "distribute_if")) {
    for (const WrittenDirective &directive : directives)
      writeCarrier(writer, directive);
  } else if (directives.size() == 1 && last.words.front() == "inline" &&
             !next.isOneOf(tok::r_brace, tok::eof)) {
    writeInlineAnnotation(preprocessor, writer, last);
  } else {
    (void)emitError(preprocessor.getDiagnostics(), directives.front().loc,
                    describeMisplaced(directives.front().words.front()));
  }
}

/// Whether the next token after `loc` surely comes from the same file.
static bool isFollowedByCode(Preprocessor &preprocessor, SourceLocation loc) {
  const SourceManager &sources = preprocessor.getSourceManager();
  auto [file, offset] = sources.getDecomposedLoc(loc);
  StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor.getLangOpts(),
              text.begin(), text.begin() + offset, text.end());
  Token token;
  lexer.LexFromRawLexer(token);
  while (token.is(tok::hash)) {
    lexer.LexFromRawLexer(token);
    if (!token.is(tok::numeric_constant) &&
        !(token.is(tok::raw_identifier) &&
          llvm::is_contained({"pragma", "line"}, token.getRawIdentifier())))
      return false;
    while (!token.is(tok::eof) && !token.isAtStartOfLine())
      lexer.LexFromRawLexer(token);
  }
  return token.is(tok::raw_identifier)
             ? !preprocessor.isMacroDefined(token.getRawIdentifier())
             : !token.is(tok::eof);
}

void NuPragmaHandler::HandlePragma(Preprocessor &preprocessor,
                                   PragmaIntroducer introducer, Token &name) {
  SmallVector<Token> line = readLine(preprocessor);
  if (preprocessor.isPreprocessedOutput())
    return reprint(preprocessor, *this, introducer.Loc, line);

  TokenWriter writer(preprocessor, introducer.Loc);
  // Looking past the end of a file would free its lexer while that runs, so the
  // handler then comes back through a `_Pragma`. Preprocessed input has none.
  if (pending) {
    line = *std::exchange(pending, std::nullopt);
  } else if (introducer.Kind == PIK_HashPragma &&
             !isFollowedByCode(preprocessor, line.back().getLocation())) {
    pending = std::move(line);
    writer.writePragma("nu");
    return writer.enter(/*expandsMacros=*/true);
  }
  auto directives = parsePragma(preprocessor, line);
  if (failed(directives))
    return;
  Token next;
  preprocessor.Lex(next);
  if (!next.isOneOf(tok::r_brace, tok::eof))
    llvm::erase_if(*directives, [&](const WrittenDirective &directive) {
      bool hasCallees =
          directive.words.front() == "inline" && directive.words.size() > 1;
      if (hasCallees)
        writeInlineAnnotation(preprocessor, writer, directive);
      return hasCallees;
    });
  if (!directives->empty())
    writeDirectives(preprocessor, writer, *directives, next);
  writer.tokens.push_back(next);
  writer.enter(/*expandsMacros=*/false);
}

} // namespace clang::nu
