-- Edits a small project in Neovim, with the set-up that the manual shows and the `karri` on the PATH.
-- From the top of the checkout: nvim --clean --headless -l editors/neovim/test.lua

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()

local status
vim.lsp.config("karri", {
  on_exit = function(code)
    status = code
  end,
})

local project = vim.fn.tempname() .. "/mon modèle"
vim.env.XDG_CACHE_HOME = project .. "/.cache"
vim.o.swapfile = false
vim.fn.mkdir(project .. "/.git", "p")
vim.fn.mkdir(project .. "/lib")
for name, text in pairs({
  ["lib/data.lnt"] = [[
module data is
-- What a lamp shows.
type Colour is red, green end type
end module]],
  ["lamp.lnt"] = [[
module lamp (data) is
process MAIN [SHOW: any] is
(* é😀 *) SHOW (red)
end process
end module]],
  ["spec.lotos"] = "specification S [g] : noexit library NATURAL, CELL endlib behaviour Cell [g] endspec",
  ["CELL.lib"] = "process Cell [g] : noexit := g !Succ (0); stop endproc",
  ["safe.mcl"] = "mu X .   < true > Y",
}) do
  vim.fn.writefile(vim.split(text, "\n"), project .. "/" .. name)
end

local function expect(what, expected, observe)
  local function holds()
    return vim.deep_equal(observe(), expected)
  end
  assert(vim.wait(20000, holds), what .. ": " .. vim.inspect(observe()))
  io.write("ok ", what, "\n")
end

local function edit(name)
  vim.cmd.edit(vim.fn.fnameescape(project .. "/" .. name))
  assert(vim.wait(20000, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end))
  return vim.api.nvim_get_current_buf()
end

local function go_to(word)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\<" .. word .. "\\>") > 0, word)
end

local function line(buffer, number)
  return vim.api.nvim_buf_get_lines(buffer, number - 1, number, true)[1]
end

local function expect_errors(what, buffer, expected)
  expect(what, expected, function()
    return vim.tbl_map(function(it)
      return line(buffer, it.lnum + 1):sub(it.col + 1, it.end_col)
    end, vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR }))
  end)
end

local function expect_cursor(what, file, word)
  expect(what, { file, word }, function()
    return { vim.fn.expand("%:t"), vim.fn.expand("<cword>") }
  end)
end

local function expect_listed(what, expected, ask)
  local lines = {}
  ask({
    on_list = function(list)
      lines = vim.tbl_map(function(it)
        return vim.fs.basename(it.filename) .. ":" .. it.lnum
      end, list.items)
    end,
  })
  expect(what, expected, function()
    return lines
  end)
end

local lamp = edit("lamp.lnt")
go_to("red")
vim.cmd.normal("ciwgre")
expect_errors("an error after wide characters", lamp, { "gre" })
expect("completion", "green", function()
  local request = vim.lsp.util.make_position_params(0, "utf-8")
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/completion", request, 20000))
  return response.result.items[1].label
end)
vim.cmd.normal("aen")
expect_errors("its repair", lamp, {})

go_to("green")
expect("colours", "enumMember", function()
  return vim.tbl_get(vim.lsp.semantic_tokens.get_at_pos() or {}, 1, "type")
end)
vim.lsp.buf.definition()
expect_cursor("a definition in an include folder", "data.lnt", "green")

local data = edit("lib/data.lnt")
expect_listed("references", { "lamp.lnt:3", "data.lnt:3" }, function(options)
  vim.lsp.buf.references(nil, options)
end)
expect_listed("the outline", { "data.lnt:1", "data.lnt:3", "data.lnt:3", "data.lnt:3" }, vim.lsp.buf.document_symbol)
vim.lsp.buf.rename("lime")
expect("renaming", "(* é😀 *) SHOW (lime)", function()
  return line(lamp, 3)
end)
go_to("lime")
vim.cmd.normal("ciwblue")
expect_errors("an unsaved edit of an import", lamp, { "lime" })

go_to("Colour")
vim.lsp.buf.hover()
expect("hover", true, function()
  local window = vim.b[data].lsp_floating_preview
  local shown = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  return vim.list_contains(shown or {}, "What a lamp shows.")
end)

for _, name in ipairs({ "spec.lotos", "lamp.lnt", "safe.mcl" }) do
  local buffer, copy = edit(name), vim.fn.tempname() .. name
  vim.cmd("silent write " .. vim.fn.fnameescape(copy))
  assert(vim.system({ "karri", "fmt", "--syntax-only", copy }):wait().code == 0, "karri fmt failed")
  vim.lsp.buf.format({ timeout_ms = 20000 })
  expect("formatting " .. name, vim.fn.readfile(copy), function()
    return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  end)
end
expect_errors("an error in a formula", 0, { "Y" })

edit("CELL.lib")
go_to("Succ")
vim.lsp.buf.definition()
expect_cursor("a definition in a built-in library", "NATURALNUMBER.lib", "Succ")

vim.lsp.get_clients()[1]:stop()
expect("the exit status", 0, function()
  return status
end)
