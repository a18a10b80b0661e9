//! `kinddx completions SHELL` and `kinddx man`

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Global, terminal};

pub(super) fn completions(shell: Shell, global: &Global) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "kinddx", &mut script);
    terminal::print(&String::from_utf8(script)?, global)?;
    Ok(ExitCode::SUCCESS)
}

/// One page for all commands, so that one file is all there is to install.
pub(super) fn man(global: &Global) -> anyhow::Result<ExitCode> {
    let command = Cli::command();
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    page.extend(
        format!(
            ".SH EXAMPLES\n.nf\n{}\n.fi\n",
            super::EXAMPLES.trim_start_matches("Examples:\n").replace('-', "\\-")
        )
        .bytes(),
    );
    man.render_options_section(&mut page)?;
    add_commands(&command, "kinddx", &mut page)?;
    page.extend(format!(".SH EXIT STATUS\n{}\n", super::EXIT_CODES).bytes());
    terminal::print(&String::from_utf8(page)?, global)?;
    Ok(ExitCode::SUCCESS)
}

fn add_commands(parent: &clap::Command, path: &str, page: &mut Vec<u8>) -> anyhow::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let path = format!("{path} {}", command.get_name());
        let mut section = Vec::new();
        let man = Man::new(command.clone().disable_help_flag(true));
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page.extend(format!(".SH \"{}\"\n", path.to_uppercase()).bytes());
        for line in String::from_utf8(section)?.lines().filter(|line| !line.starts_with(".SH")) {
            page.extend(line.bytes().chain([b'\n']));
        }
        add_commands(command, &path, page)?;
    }
    Ok(())
}
