package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/config"
	"trapstreet/internal/provider"
	"trapstreet/internal/workspace"
)

// ownDotenv is the file that the solution may load for itself on every case, or "".
func (p *Plan) ownDotenv() string {
	path := filepath.Join(p.solution.dir, ".env")
	if !p.Solver.OwnCode || p.solution.onlyThose || p.EnvFile != "" && paths.Resolved(p.EnvFile) == paths.Resolved(path) {
		return ""
	}
	return path
}

// dotenvSettings hashes what the solution's dotenv files set, but for its keys. It adds what else outside its files decides its answers.
func (p *Plan) dotenvSettings() workspace.DotenvSettings {
	settings := workspace.DotenvSettings{}
	if p.EnvFile != "" {
		variables, _ := config.LoadEnvFile(p.EnvFile) // it has been read before
		for name := range variables {
			addSetting(settings, name+" in the env file", name, p.Vars.Get(name))
		}
	}
	maps.Copy(settings, settingsIn(p.ownDotenv()))
	if p.Settings.UserModel != "" {
		settings["--user-model"] = filehash.Value(p.Settings.UserModel)
	}
	_, endpoint := provider.Split(p.Solver.Model)
	own, _ := provider.OwnEndpoints() // the prices have been read from that file, so it is sound
	for _, each := range own {
		if strings.EqualFold(each.Name, endpoint) {
			settings["the address of "+each.Name] = filehash.Value(each.Default)
		}
	}
	return settings
}

func settingsIn(path string) workspace.DotenvSettings {
	settings := workspace.DotenvSettings{}
	variables, _ := config.LoadEnvFile(path) // one that is missing, or that tp cannot read, sets nothing that it knows of
	for name, value := range variables {
		addSetting(settings, name+" in .env", name, value)
	}
	return settings
}

// addSetting gives a key an empty hash.
func addSetting(settings workspace.DotenvSettings, label, name, value string) {
	settings[label] = ""
	if setting, isSetting := redact.Setting(name, value); isSetting {
		settings[label] = filehash.Value(setting)
	}
}

// ChangedSettings names those that differ. It leaves out a variable that is a key on either side.
func ChangedSettings(then, now workspace.DotenvSettings) (changed []string) {
	if then == nil || now == nil { // a run that did not record them
		return nil
	}
	both := maps.Clone(then)
	maps.Copy(both, now)
	for _, label := range slices.Sorted(maps.Keys(both)) {
		was, had := then[label]
		is, has := now[label]
		isKey := had && was == "" || has && is == ""
		if was != is && !isKey {
			changed = append(changed, label)
		}
	}
	return changed
}
