nu_tool(nu-lsp-server nu-lsp-server.cpp ScheduleServer.cpp LINK NuPipelines)
