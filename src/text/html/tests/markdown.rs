use proptest::prelude::*;

use crate::text::html::{escape, html_to_markdown, markdown_to_html, markdown_to_text, text_of};
use crate::text::url::as_link_address;

fn read(html: &str) -> String {
    html_to_markdown(html).text
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

const AS_TYPED: &[&str] = &[
    r"pa*ss*word, 2*3*4, \\server\share",
    "pa**ss**word 2**3**4 (a+b)*(c+d)*(e) a~~b~~c 长*宽*高",
    "https://x.example/_a_/b https://x.example/?q=(_a_)&r=**b**&s=`c`d www.x.example/-**a**-b",
    "_sam_@example.com a_b_c@example.com",
    "2. yes\n4. no\n7. maybe",
    "1. yes\n3. no",
    "1. a\n1. b\n1. c",
    "3. a\n4. b",
    "1) a\n2) b\n01. c",
    "1984. What a year",
    "snake_case_name __init__ and __main__ _private_name_ MAX_A_B",
    "~5 to ~10, ~/a and ~/b, ~a~",
    "#1 priority\n#tag\n# of guests: 4\n#",
    "> 5 mm\n> $10",
    ">= 5\n>>> print(1)\n>_<",
    "- 3 degrees",
    "+1\n+ 44 20\n-1",
    "+ fast\n- dear\n- loud",
    "a?b=1&copy=2 &amp; &#35; &lt; R&D",
    "<b>x</b> <div>\n<!-- y --> a<b and c>d",
    "a\n    indented  twice\n\n    again\n\n\ttab",
    "Title\n---\nTitle\n===\n\n***\n\n_____\n\n- - -\n\n-----",
    "see [1] and [x](y), a[0](b), [j](javascript:f)\n\n[1]: https://a.example/\n[10:30]: arrived",
    "it`s Bob`s, a ` b ` c\n```\nunclosed",
    "ends with \\\nC:\\Users\\_me\\*.txt C:\\dir\\\nC:\\[a]\\#1\\.x\\~y \\* \\_ \\\\",
    "a | b\nc || d\n|x|",
    "*.txt and foo.* **/build/** count(*), sum(*) *args, **kwargs",
    "find -name '*draft*' or \"*old*\", _config.yml and file_",
    "password *abc123* or *p@ssword* or _x9_",
    "dial *67 then 555*, or *#06#*",
    "5 *3* 2 and *@example.com or admin*",
    "* * * * * job\n*/5 * * * *",
    "**** 1234, ***-**-1234, f*** it, 5* hotel, *Terms apply, see**",
    "-*- a -*- ^_^ ^_^ ¯\\_(ツ)_/¯ {_id_x}",
];

#[test]
fn ordinary_text_stays_as_typed_in_both_directions() {
    for text in AS_TYPED {
        assert_eq!(markdown_to_text(text), *text);
        let html = markdown_to_html(text);
        assert_eq!(words(&text_of(&html)), words(text), "{html}");
        assert_eq!(read(&html), *text, "{html}");
    }
    assert_eq!(
        markdown_to_text("a\r\nb\rc\u{c}d\u{2028}e"),
        "a\nb\nc\nd\ne"
    );
}

#[test]
fn deliberate_marks_become_formatting() {
    for (markdown, html, plain) in [
        (
            "**a** *b* _c_ __d e__",
            "<strong>a</strong> <em>b</em> <em>c</em> <strong>d e</strong>",
            "a b c d e",
        ),
        (
            "***a** b*, (**c**).",
            "<em><strong>a</strong> b</em>, (<strong>c</strong>).",
            "a b, (c).",
        ),
        (
            "**a\nb**",
            "<strong>a</strong><br /><strong>b</strong>",
            "a\nb",
        ),
        (
            "这是**重点**内容",
            "这是<strong>重点</strong>内容",
            "这是重点内容",
        ),
        (
            "un{**believ**}able",
            "un<strong>believ</strong>able",
            "unbelievable",
        ),
        (
            "~~Not~~ `a*b*`",
            "<del>Not</del> <code>a*b*</code>",
            "~~Not~~ a*b*",
        ),
        (
            "{*abc123*} **abc123** ***a1*** *in 2027*",
            "<em>abc123</em> <strong>abc123</strong> <em><strong>a1</strong></em> <em>in 2027</em>",
            "abc123 abc123 a1 in 2027",
        ),
        (r"**C:\dir\**", r"<strong>C:\dir\</strong>", r"C:\dir\"),
        (
            "**https://a.example/_b_/c**",
            "<strong>https://a.example/_b_/c</strong>",
            "https://a.example/_b_/c",
        ),
        (
            "[a](https://a.example/b_(c) \"t\")",
            "<a href=\"https://a.example/b_(c)\">a</a>",
            "a (https://a.example/b_(c))",
        ),
        (
            "![](https://a.example/)",
            "<a href=\"https://a.example/\">https://a.example/</a>",
            "https://a.example/",
        ),
        (
            "Al <al@a.example>",
            "Al &lt;<a href=\"mailto:al@a.example\">al@a.example</a>&gt;",
            "Al <al@a.example>",
        ),
        (
            "\\*a\\* \\*\\*b\\*\\*\n\\- c\n1\\. d",
            "*a* **b**<br />- c<br />1. d",
            "*a* **b**\n- c\n1. d",
        ),
        ("## a #", "<h2>a #</h2>", "a #"),
        (
            "> a\nb",
            "<blockquote><p>a</p></blockquote><p>b</p>",
            "> a\nb",
        ),
        (
            "a:\n1. b\n   * c\n\n2. d\ne",
            "<ol><li>b<ul><li>c</li></ul></li><li>d</li></ol><p>e",
            "a:\n1. b\n   - c\n\n2. d\ne",
        ),
        (
            "- 2 eggs\n- 1 pear",
            "<ul><li>2 eggs</li><li>1 pear</li></ul>",
            "- 2 eggs\n- 1 pear",
        ),
        ("```sh\n# a\n```", "<pre><code># a</code></pre>", "# a"),
        ("a\n\n---\n\nb", "<hr />", "a\n\n---\n\nb"),
        (
            "|a|b|\n|-|-|\n| c|d | e |\n|1|2|3|",
            "<td>c|d</td><td>e</td></tr></tbody></table><p>|1|2|3|",
            "a | b\nc|d | e\n|1|2|3|",
        ),
    ] {
        let made = markdown_to_html(markdown).replace('\n', "");
        assert!(made.contains(html), "{made}");
        assert_eq!(markdown_to_text(markdown), plain);
    }
}

#[test]
fn unclosed_and_deep_marks_keep_their_words() {
    for piece in [
        "*a ", "[a](", "[a](<", "`a ", "```a\n", "> ", "- ", "1. ", "a://", "<", "- a\n",
    ] {
        let text = piece.repeat(10_000) + "end";
        assert!(markdown_to_text(&text).ends_with("end"), "{piece}");
        assert!(markdown_to_html(&text).contains("end"), "{piece}");
    }
}

/// Text that is dense with everything that could be taken for a mark.
const SIGNS: &str = r#"(a|b|word|1|2|é|字|[ \n]|[ \n]|\n\n|  |[*_~`\\|#>+.:!{}()\[\]<&-]|\*\*|~~|```|1\. |2\. |- |\* |> |# |---|\| - \||\]\(https://a\.example/\)|https://a\.example/_|a@b\.example){0,24}"#;

fn formatted() -> impl Strategy<Value = String> {
    let text = r#"(word|a|12|é|字| | |, |\.|[*_~`\\|#>:(){}-]|1\. |https://a\.example/b_c|a_b@c\.example){1,4}"#;
    let within = |tags: &'static [&'static str], inside: BoxedStrategy<String>| {
        let parts = prop::collection::vec(inside, 1..4);
        (prop::sample::select(tags), parts).prop_map(|(tag, parts)| {
            let name = tag.split(' ').next().unwrap_or_default();
            let item = |part: &String| match name {
                "ul" | "ol" => format!("<li>{part}</li>"),
                "table" => format!("<tr><td>{part}</td><td>2</td></tr>"),
                _ => part.clone(),
            };
            format!(
                "<{tag}>{}</{name}>",
                String::from_iter(parts.iter().map(item))
            )
        })
    };
    let marks = &[
        "b",
        "i",
        "del",
        "code",
        "sup",
        "span",
        "a href='https://a.example/?b_c=1&d=(2)'",
    ];
    let inline = text
        .prop_map(|it| escape(&it))
        .prop_recursive(2, 8, 3, move |it| within(marks, it));
    let blocks = &[
        "div",
        "p",
        "h2",
        "blockquote",
        "ul",
        "ol",
        "ol start=3",
        "table",
        "pre",
    ];
    inline.prop_recursive(3, 12, 3, move |it| within(blocks, it))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(18), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_plain_text_has_the_words_that_a_reader_of_the_html_sees(text in SIGNS) {
        let seen = html_to_markdown(&markdown_to_html(&text)).plain;
        let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || "|>-~".contains(c), "");
        prop_assert_eq!(squeezed(&seen), squeezed(&markdown_to_text(&text)));
    }

    #[test]
    fn text_that_was_read_is_written_back_as_it_was(text in SIGNS) {
        let first = html_to_markdown(&crate::text::html::text_to_html(&text));
        prop_assert_eq!(words(&first.plain), words(&text));
        prop_assert_eq!(&markdown_to_text(&first.text), &first.plain, "{}", first.text);
        prop_assert_eq!(read(&markdown_to_html(&first.text)), first.text);
    }

    #[test]
    fn formatting_that_was_read_is_written_back_as_it_was(html in formatted()) {
        let first = html_to_markdown(&html);
        let second = html_to_markdown(&markdown_to_html(&first.text));
        // A mark may move off a sign or a space at its edge, and a link's address moves with it.
        let address = " (https://a.example/?b_c=1&d=(2))";
        let bare = |text: &str| text.replace(address, "").replace(['~', ' ', '\n'], "");
        prop_assert_eq!(bare(&second.plain), bare(&first.plain), "{}", first.text);
        prop_assert_eq!(second.plain.contains(address), first.plain.contains(address));
        prop_assert_eq!(second.text, first.text);
    }

    #[test]
    fn numbers_stay_apart_and_struck_words_stay_struck(
        [first, second] in [1..999, 1..999],
        around in prop::sample::select(&["p", "b", "h2", "li", "pre", "code", "td", "blockquote"][..]),
        apart in prop::sample::select(&["sup", "sub", "small", "del", "s", "div", "p", "button"][..]),
    ) {
        let read = html_to_markdown(&format!("<{around}>{first}<{apart}>{second}</{apart}></{around}>"));
        for text in [read.text, read.plain] {
            prop_assert!(!text.contains(&format!("{first}{second}")), "{text}");
            prop_assert_eq!(text.matches("~~").count() == 2, ["del", "s"].contains(&apart), "{}", text);
        }
    }

    #[test]
    fn a_link_that_was_read_leads_where_it_did(
        path in r"(a|1|[_*~`&=?#/()\[\]|!+-]){0,12}",
        around in prop::sample::select(&["p", "b", "i", "del", "h2", "li", "blockquote"][..]),
    ) {
        let address = format!("https://a.example/{path}z");
        let escaped = escape(&address);
        let bare = read(&format!("<{around}>see {escaped} now</{around}>"));
        prop_assert!(bare.contains(&address), "{bare}");
        let linked = read(&format!("<{around}><a href=\"{escaped}\">see</a></{around}>"));
        let returned = format!("]({})", as_link_address(&address));
        prop_assert!(linked.contains(&returned), "{linked}");
        prop_assert!(read(&markdown_to_html(&linked)).contains(&returned), "{linked}");
    }
}
