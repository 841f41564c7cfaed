// Reads a story on each line of input, and answers with a line of what Yarn Spinner makes of it.
// U+001E ends each row of a story and of an answer.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Yarn;
using Yarn.Compiler;
using Yarn.Markup;

static class Player
{
    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Console.InputEncoding = Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        for (string story; (story = Console.ReadLine()) != null;)
        {
            var rows = new List<string>();
            try { Play(story.Replace('\x1e', '\n'), rows); }
            catch (Exception) { rows.Add("(error)"); }
            Console.WriteLine(string.Concat(rows.Select(row => row + "\x1e")));
        }
    }

    // Takes the first option that is enabled, and words lines as Unity's line provider does.
    static void Play(string story, List<string> rows)
    {
        var storage = new MemoryVariableStore();
        var dialogue = new Dialogue(storage);
        var job = CompilationJob.CreateFromString("story.yarn", story, dialogue.Library);
        var compiled = Compiler.Compile(job);
        if (compiled.ContainsErrors)
        {
            rows.Add("(refused)");
            return;
        }
        var parser = new LineParser();
        foreach (var name in new[] { "select", "plural", "ordinal" })
            parser.RegisterMarkerProcessor(name, new BuiltInMarkupReplacer());
        Func<Line, MarkupParseResult> parsed = line => parser.ParseString(
            LineParser.ExpandSubstitutions(compiled.StringTable[line.ID].text, line.Substitutions),
            "en");

        bool finished = false;
        dialogue.LineHandler = line => rows.Add(Spoken(parsed(line)));
        dialogue.CommandHandler = command => rows.Add($"<<{command.Text}>>");
        dialogue.DialogueCompleteHandler = () => finished = true;
        dialogue.OptionsHandler = offered =>
        {
            foreach (var option in offered.Options)
                rows.Add((option.IsAvailable ? "-> " : "-x ") + parsed(option.Line).Text);
            dialogue.SetSelectedOption(offered.Options.First(option => option.IsAvailable).ID);
        };
        dialogue.SetProgram(compiled.Program);
        dialogue.SetNode("Start");
        while (!finished)
            dialogue.Continue();
    }

    static string Spoken(MarkupParseResult line)
    {
        if (!line.TryGetAttributeWithName("character", out var speaker))
            return line.Text;
        return $"({speaker.Properties["name"]}) {line.DeleteRange(speaker).Text}";
    }
}
